package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.carryover.Carryover;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.TraceId;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.pipeline.Pipeline;

/** Each case analyses a second window with what a first one showed. Lab's windows all have the same times. */
class CarryoverTest extends Scenario {
    private Carryover carryover = new Carryover();
    private int windows;

    private void window(Lab... labs) throws IOException {
        Path chunk = folder.resolve("window-" + windows++);
        for (Lab lab : labs) {
            lab.write(chunk);
        }
        try (Pipeline pipeline = new Pipeline(List.of(chunk), Progress.NONE)) {
            analysis = pipeline.analysisOfWindow(carryover);
        }
    }

    private KernelThread threadOf(String operation) {
        return analysis.tracedHosts()
                .get(0)
                .kernel()
                .threads()
                .get(analysis.spans().thread(span(operation)));
    }

    @ParameterizedTest
    @CsvSource({"t2, 1, server", "another, -1, another"})
    void aThreadKeepsItsProcessWithoutAStateDumpUnlessItsTidWasReused(String name, int pid, String process)
            throws IOException {
        window(new Lab().threads("server", "t2"));
        Lab later = new Lab()
                .event(
                        1,
                        0,
                        "sched_switch",
                        "prev_comm",
                        "swapper",
                        "prev_tid",
                        0,
                        "prev_state",
                        0,
                        "next_comm",
                        name,
                        "next_tid",
                        2);
        later.sync(
                2,
                0,
                2,
                "jaeger_ust:start_span",
                "trace_id_high",
                0,
                "trace_id_low",
                1,
                "span_id",
                1,
                "parent_span_id",
                0,
                "op_name",
                "R");
        window(later);
        assertEquals(
                List.of(pid, process),
                List.of(threadOf("R").process().pid(), threadOf("R").processName()));
    }

    /** A thread with no span wakes a request that waits alone, with the value of a contended mutex or another. */
    private static Lab aloneAt(long address, int value) {
        Lab lab =
                new Lab().threads("holder", "waiter").run(1, 0, 1).run(1, 1, 2).start(2, 1, 1, "R");
        return lab.await(10, 1, address, value)
                .release(30, 0, address, 2, 1)
                .resume(30, 1, 2, 0)
                .end(40, 1, 1);
    }

    private Cause causeAt(double ms) {
        long time = Lab.EPOCH + Lab.nanos(ms);
        return new PathSegments(analysis.graph())
                .of(span("R"), time, time + 1)
                .get(0)
                .blame()
                .cause();
    }

    @Test
    void aMutexStaysOneWhileItsWaitsLookLikeAMutexs() throws IOException {
        window(aloneAt(0x100, 2));
        assertNotEquals(Cause.LOCK, causeAt(20));
        window(aloneAt(0x100, 2).release(35, 1, 0x100, 0, 0));
        window(aloneAt(0x100, 2));
        assertEquals(Cause.LOCK, causeAt(20));
        window(aloneAt(0x100, 0));
        assertNotEquals(Cause.LOCK, causeAt(20));
        window(aloneAt(0x200, 2));
        assertNotEquals(Cause.LOCK, causeAt(20));
    }

    /** The request loses its CPU for 80 ms of each period, and gets it back just after some timers fire. */
    private static Lab periods(int count, long... timers) {
        Lab lab = new Lab().threads("a").thread(9, 9, "hog").run(1, 0, 1).start(2, 0, 1, "R");
        IntStream.range(1, 600).forEach(i -> lab.tick(4 * i + 0.25, 3, 7, 70));
        IntStream.rangeClosed(1, 20)
                .forEach(i -> LongStream.of(timers).forEach(timer -> lab.tick(100 * i, 3, 8, timer)));
        IntStream.range(0, count).forEach(i -> lab.run(100 * i + 22, 0, 9).run(100 * i + 102, 0, 1));
        return lab.end(100 * count + 10, 0, 1);
    }

    @Test
    void aLimitNeedsFewerPeriodsOnceItsTimerIsKnownAndGoesWithThatTimer() throws IOException {
        window(periods(2, 80, 81));
        assertEquals(Cause.CPU_WAIT, causeAt(50));
        window(periods(12, 80, 81));
        window(periods(2, 80, 81));
        assertEquals(Cause.THROTTLED, causeAt(50));
        // Another cgroup's timer fired in step with it, and is still there.
        window(periods(2, 81));
        assertEquals(Cause.CPU_WAIT, causeAt(50));
    }

    private static Lab db() {
        return new Lab("db").skew(5000, 0).threads("server").run(1, 0, 1);
    }

    @Test
    void aHostKeepsItsOffsetWhileNothingLinksItAndTheReferenceStays() throws IOException {
        Lab web = new Lab("web")
                .threads("client")
                .run(1, 0, 1)
                .start(10, 0, 1, "call")
                .send(12, 0, 1, 2, 100, 10)
                .sleep(13, 0);
        Lab db = db().sleep(2, 0).deliver(14, 0, 1, 2, 100, 10, 1).send(30, 0, 2, 1, 500, 10);
        window(web.deliver(32, 0, 2, 1, 500, 10, 1).end(40, 0, 1), db);
        window(new Lab("web").threads("client"), db().start(15, 0, 2, "job").end(29, 0, 2));
        assertEquals(15, ms(analysis.spans().start(span("job"))));
        carryover = new Carryover();
        window(new Lab("web").threads("client"), db().start(15, 0, 2, "job").end(29, 0, 2));
        assertEquals(5015, ms(analysis.spans().start(span("job"))));
    }

    @Test
    void aRequestThatBeganInAnEarlierWindowHasItsNameAndItsStartAndIsFlagged() throws IOException {
        window(new Lab().threads("a").run(1, 0, 1).start(2, 0, 7, "R"));
        window(new Lab().skew(200_000, 0).threads("a").run(1, 0, 1));
        window(new Lab().skew(400_000, 0).threads("a").run(1, 0, 1).end(30, 0, 7));
        assertEquals(
                List.of(2L, 400_030L),
                List.of(
                        ms(analysis.spans().start(span("R"))),
                        ms(analysis.spans().end(span("R")))));
        assertTrue(analysis.spans().has(span("R"), SpanFlag.OUTSIDE_KERNEL_TRACE));
        assertEquals(List.of(Cause.UNKNOWN, Cause.CPU), List.of(causeAt(1000), causeAt(400_020)));
        window(new Lab().skew(600_000, 0).threads("a"));
        assertFalse(carryover.openSpans().contains(new TraceId(0, 7), 7));
    }
}
