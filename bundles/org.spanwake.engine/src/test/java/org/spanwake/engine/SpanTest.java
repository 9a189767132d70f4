package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Segment;

class SpanTest extends Scenario {
    private final Lab lab = new Lab().threads("app", "worker").run(1, 0, 1).run(1, 1, 2);

    @Test
    void theInnermostSpanOwnsTheThreadAndOnlyRootsAreRequests() throws IOException {
        analyze(lab.start(10, 1, 1, "outer")
                .start(20, 1, 2, 1, "inner")
                .end(30, 1, 2)
                .end(40, 1, 1));
        assertPath(
                "outer",
                "10-20 running worker for outer",
                "20-30 running worker for inner",
                "30-40 running worker for outer");
        Summary summary = Summarizer.summarize(analysis, Progress.NONE);
        assertEquals(
                List.of(1L, 30 * Lab.MS, "app outer"),
                List.of(
                        summary.all().requests(),
                        summary.all().nanos(),
                        summary.operations().get(0).label()));
    }

    @Test
    void percentilesAreNearestRank() throws IOException {
        IntStream.rangeClosed(1, 200)
                .forEach(i -> lab.start(300 * i, 0, i, "op").end(301 * i, 0, i));
        analyze(lab);
        Operation operation =
                Summarizer.summarize(analysis, Progress.NONE).operations().get(0);
        assertEquals(
                List.of(100L, 190L, 198L, 200L),
                Stream.of(50, 95, 99, 100)
                        .map(p -> operation.percentile(p) / Lab.MS)
                        .toList());
        assertEquals(
                List.of(100L, 20L),
                List.of(operation.typical().requests(), operation.slow().requests()));
    }

    @Test
    void theKernelsClockOffsetServesUserSpaceToo() throws IOException {
        analyze(lab.withoutVtid()
                .skew(0, -3)
                .run(9, 0, Lab.SLEEPING, 3)
                .start(10, 0, 1, "R")
                .end(20, 0, 1));
        assertPath("R", "10-20 running t3 for R");
    }

    @Test
    void aVtidInANamespaceIsTranslatedEvenIfTheThreadMovedAsItWrote() throws IOException {
        lab.event(0, 0, "lttng_statedump_process_pid_ns", "tid", 2, "vtid", 77, "ns_level", 1, "ns_inum", 5);
        lab.event(0, 0, "lttng_statedump_process_pid_ns", "tid", 2, "vtid", 2, "ns_level", 0, "ns_inum", 4);
        lab.event(0, 0, "lttng_statedump_process_pid_ns", "tid", 1, "vtid", 1, "ns_level", 0, "ns_inum", 4);
        lab.sync(
                10,
                0,
                77,
                "lttng_jul:event",
                "msg",
                "1:1:0:1 - R",
                "logger_name",
                "io.jaegertracing.internal.JaegerTracer",
                "method_name",
                "start");
        lab.sync(
                20,
                1,
                77,
                "lttng_jul:event",
                "msg",
                "1:1:0:1",
                "logger_name",
                "io.jaegertracing.internal.JaegerTracer",
                "method_name",
                "finish");
        analyze(lab);
        assertPath("R", "10-20 running worker for R");
    }

    @Test
    void javaIdsAreNumbersWhateverTheirPadding() throws IOException {
        lab.log(10, 0, "start", "ab0000000000000cde:f:0:1 - GET /a - b").log(
                12, 0, "log", "ab0000000000000cde:f:0:1 hello");
        lab.log(14, 0, "start", "00000000000000AB0000000000000CDE:ffffffffffffffff:000000000000000f:01").log(
                15, 0, "start", "no context");
        lab.log(16, 0, "finish", "ab0000000000000cde:ffffffffffffffff:f:1").log(
                17, 0, "finish", "ab0000000000000cde:ffffffffffffffff:f:1");
        analyze(lab.log(20, 0, "finishWithDuration", "00000000000000ab0000000000000cde:000000000000000f:0:1"));
        assertPath(
                "GET /a - b",
                "10-14 running app for GET /a - b",
                "14-16 running app for (unnamed)",
                "16-20 running app for GET /a - b");
        assertEquals("00000000000000ab0000000000000cde", analysis.spans().traceId(0));
        assertEquals(0, analysis.tree().parent(1));
        assertEquals(
                List.of(new Spans.Log(Lab.EPOCH + 12 * Lab.MS, "hello")),
                analysis.spans().logs(0));
        assertEquals(
                Map.of(Counter.MALFORMED_SYNC_EVENTS, 1L, Counter.REPEATED_SYNC_EVENTS, 1L),
                analysis.counters().raised());
    }

    @Test
    void whereGoOftenMovesSpansOneWhoseThreadParkedOrServedAnotherIsUnknown() throws IOException {
        lab.start(2, 0, 1, "hopper").end(4, 1, 1).start(5, 0, 2, "hopper too").end(7, 1, 2);
        lab.start(10, 0, 3, "parked")
                .sleep(12, 0)
                .timerWakes(18, 0, 1)
                .run(18, 0, 1)
                .end(20, 0, 3);
        lab.start(30, 0, 4, "displaced").start(32, 0, 5, "guest").end(38, 0, 5).end(40, 0, 4);
        lab.start(50, 0, 6, "in a call").enter(51, 0, "nanosleep", 0).sleep(52, 0);
        analyze(lab.timerWakes(58, 0, 1)
                .run(58, 0, 1)
                .exit(59, 0, "nanosleep", 0)
                .end(60, 0, 6));

        assertPath("parked", "10-20 unknown");
        assertPath("displaced", "30-40 unknown");
        assertCauses("guest", "32-38 cpu");
        assertCauses("in a call", "50-52 cpu", "52-58 sleep", "58-60 cpu");
        assertEquals(4, analysis.counters().get(Counter.SPANS_ACROSS_THREADS));
    }

    @Test
    void aSpanThatEndsOnAnotherThreadIsUnknownAndOwnsNothing() throws IOException {
        analyze(lab.start(10, 0, 1, "hopper")
                .start(12, 0, 2, "stayer")
                .end(20, 1, 1)
                .end(30, 0, 2));
        assertPath("hopper", "10-20 unknown");
        assertPath("stayer", "12-30 running app for stayer");
        assertEquals(
                Map.of(Counter.SPANS_ACROSS_THREADS, 1L), analysis.counters().raised());
    }

    @Test
    void spansThatOverlapWithoutNestingAreUnknownAndBlockNobody() throws IOException {
        lab.start(5, 1, 3, "waiter")
                .sleep(8, 1)
                .start(10, 0, 1, "first")
                .start(20, 0, 2, "second")
                .end(30, 0, 1)
                .end(40, 0, 2);
        analyze(lab.wake(45, 0, 2, 1).run(46, 1, 2).end(50, 1, 3));
        assertPath("first", "10-30 unknown");
        assertPath("second", "20-40 unknown");
        assertTrue(segments("waiter").stream().noneMatch(Segment::blockedByRequest));
        assertEquals(Map.of(Counter.OVERLAPPING_SPANS, 2L), analysis.counters().raised());
    }

    @Test
    void spansCutByTheRecordingOwnTheirThreadButAreInNoLatencyFigure() throws IOException {
        lab.end(10, 0, 2, 1, 15)
                .end(20, 0, 1, 1, 28)
                .start(30, 0, 3, "whole")
                .end(40, 0, 3)
                .start(99_990, 0, 4, "open");
        analyze(lab);
        assertEquals(
                List.of(-5L, -8L),
                List.of(ms(analysis.spans().start(0)), ms(analysis.spans().start(1))));
        assertEquals(1, analysis.tree().parent(0));
        assertEquals("before the kernel trace began", detailAt(Spans.UNNAMED, -2));
        assertEquals("no_start outside_kernel_trace events_not_recorded", quality(Spans.UNNAMED));
        assertPath("open", "99990-100000 running app for open");
        Summary summary = Summarizer.summarize(analysis, Progress.NONE);
        assertEquals(List.of(1L, 2L), List.of(summary.all().requests(), summary.cutRequests()));
    }

    @Test
    void aSpanWhoseEndIsMissingDoesNotSwallowTheNextRequests() throws IOException {
        analyze(lab.start(10, 0, 1, "lost end").start(30, 0, 2, "next").end(40, 0, 2));
        assertPath("lost end", "10-30 unknown");
        assertPath("next", "30-40 running app for next");
    }

    @Test
    void cyclicParentsMakeOneRequest() throws IOException {
        analyze(lab.log(10, 0, "start", "9:1:2:1").log(11, 0, "start", "9:2:1:1").log(12, 0, "finish", "9:2:1:1").log(
                13, 0, "finish", "9:1:2:1"));
        assertEquals(
                List.of(1L, 1L),
                List.of(analysis.tree().requests().count(), analysis.counters().get(Counter.CYCLIC_PARENTS)));
    }
}
