package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.totals.ReverseLinks;

/** Threads 1, 2 and 3 run on CPUs 0, 1 and 2. Request 1 is R, and request 2 is S. */
class AttachTest extends Scenario {
    private final Lab lab =
            new Lab().threads("main", "a", "b").run(1, 0, 1).run(1, 1, 2).run(1, 2, 3);

    private void begin(double time, int cpu, long id, String operation) {
        lab.emit(time, cpu, "start", id, id, "0".repeat(16) + " 1 " + operation);
        attach(time + 1e-3, cpu, id);
    }

    private void attach(double time, int cpu, long id) {
        lab.emit(time, cpu, "attach", id, id, "1");
    }

    private void detach(double time, int cpu) {
        lab.emit(time, cpu, "detach", 0, 0, "");
    }

    private void finish(double time, int cpu, long id) {
        detach(time - 1e-3, cpu);
        lab.emit(time, cpu, "end", id, id, "0");
    }

    @Test
    void aSpanThatStaysOnItsThreadTakesItsNamesFromItsEvents() throws IOException {
        begin(10, 0, 1, "GET");
        detach(20, 0);
        analyze(lab.emit(20.001, 0, "end", 1, 1, "2 GET /a b"));
        assertPath("GET /a b", "10-20 running main for GET /a b");
        assertEquals("svc", analysis.spans().service(0));
        assertTrue(analysis.spans().logs(0).get(0).isError());
    }

    @Test
    void aTaskQueuesBehindTheRequestThatItsWorkerServes() throws IOException {
        begin(5, 1, 2, "S");
        begin(10, 0, 1, "R");
        detach(20, 0);
        finish(50, 1, 2);
        attach(50.01, 1, 1);
        finish(60, 1, 1);
        analyze(lab);
        assertPath("R", "10-20 running main for R", "20-50 running a for S (queue)", "50-60 running a for R");
        assertEquals(
                Set.of(span("R")),
                new ReverseLinks(analysis.graph()).delayedBy(span("S")).keySet());
    }

    @Test
    void theThreadThatWokeAWorkerHandedTheTaskOverThen() throws IOException {
        lab.await(2, 1, 64, 0);
        begin(10, 0, 1, "R");
        lab.release(20, 0, 64, 2, 1).resume(23, 1, 2, 0);
        attach(23.01, 1, 1);
        detach(30, 0);
        finish(40, 1, 1);
        analyze(lab);
        assertPath("R", "10-20 running main for R", "20-23 preempted a (queue)", "23-40 running a for R");
    }

    @Test
    void aCallerThatBlocksFollowsItsTaskAcrossExecutors() throws IOException {
        lab.await(2, 1, 64, 0);
        begin(3, 2, 2, "S");
        begin(10, 0, 1, "R");
        lab.release(12, 0, 64, 2, 1).await(12.01, 0, 128, 0).resume(12.02, 1, 2, 0);
        attach(12.03, 1, 1);
        detach(30, 1);
        finish(45, 2, 2);
        attach(45.01, 2, 1);
        detach(60, 2);
        lab.release(60.01, 2, 128, 1, 0).resume(60.02, 0, 1, 0);
        finish(62, 0, 1);
        analyze(lab);
        assertPath(
                "R",
                "10-12 running main for R",
                "12-30 running a for R (child)",
                "30-45 running b for S (queue)",
                "45-60 running b for R (child)",
                "60-62 running main for R");
    }

    @Test
    void tasksSideBySideQueueForTheirWorkersAndNotForEachOther() throws IOException {
        begin(10, 0, 1, "R");
        lab.await(11, 0, 128, 0);
        attach(11.01, 1, 1);
        attach(11.02, 2, 1);
        detach(29.8, 2);
        detach(30, 1);
        attach(30.01, 2, 1);
        detach(50, 2);
        lab.release(50.01, 2, 128, 1, 0).resume(50.02, 0, 1, 0);
        finish(51, 0, 1);
        analyze(lab);
        assertPath(
                "R",
                "10-11 running main for R",
                "11-30 running b for R (queue)",
                "30-50 running b for R (child)",
                "50-51 running main for R");
    }

    @Test
    void anEventLoopsOtherRequestsAreNotBlamedForAReplyThatHadNotCome() throws IOException {
        begin(10, 0, 1, "R");
        detach(12, 0);
        begin(12.01, 0, 2, "S");
        finish(30, 0, 2);
        lab.enter(30.01, 0, "epoll_wait", 3)
                .sleep(30.02, 0)
                .deliver(50, 0, 9, 1, 100, 10, 1)
                .exit(50.01, 0, "epoll_wait", 1);
        attach(50.02, 0, 1);
        finish(52, 0, 1);
        analyze(lab);
        assertPath("R", "10-12 running main for R", "12-50 network main for R", "50-52 running main for R");
        assertEquals("untraced peer 10.0.0.9:9", detailAt("R", 20));
    }

    @Test
    void aLoopThatWasWokenForAnotherRequestLeavesTheEarlierWaitUnknown() throws IOException {
        begin(10, 0, 1, "R");
        detach(12, 0);
        lab.sleep(12.01, 0).timerWakes(30, 0, 1).run(30.01, 0, 1);
        begin(30.02, 0, 2, "S");
        finish(40, 0, 2);
        attach(40.01, 0, 1);
        finish(42, 0, 1);
        analyze(lab);
        assertPath(
                "R",
                "10-12 running main for R",
                "12-30 unknown main for R",
                "30-40 running main for S (queue)",
                "40-42 running main for R");
        assertEquals("the request may not have been ready to go on yet", detailAt("R", 35));
    }

    @Test
    void aVirtualThreadsCarrierIsGivenToNoRequest() throws IOException {
        lab.emit(10, 1, "start", 1, 1, "0".repeat(16) + " 3 R").emit(10.01, 1, "attach", 1, 1, "3");
        lab.emit(20, 2, "detach", 0, 0, "").emit(30, 1, "end", 1, 1, "0");
        analyze(lab);
        assertPath("R", "10-30 unknown");
        assertEquals(Spans.NONE, analysis.graph().hosts().get(0).owners().of(1).valueAt(Lab.EPOCH + 15 * Lab.MS));
        assertEquals(1, analysis.counters().get(Counter.SPANS_ON_VIRTUAL_THREADS));
    }

    @Test
    void aLossEndsOwnershipBecauseADetachMayBeAmongTheLost() throws IOException {
        begin(10, 0, 1, "R");
        finish(50, 0, 1);
        lab.user.lose(0, 20 * Lab.MS, 30 * Lab.MS);
        analyze(lab);
        assertPath("R", "10-20 running main for R", "20-50 running main");
        assertEquals("lost_events", quality("R"));
    }

    @Test
    void withNoAttachEventsSpansNest() throws IOException {
        lab.emit(10, 0, "start", 1, 1, "0".repeat(16) + " 1 R")
                .emit(20, 0, "end", 1, 1, "0")
                .emit(21, 0, "end", 1, 1, "x");
        analyze(lab);
        assertPath("R", "10-20 running main for R");
        assertEquals(1, analysis.counters().get(Counter.MALFORMED_SYNC_EVENTS));
    }

    @Test
    void checkSaysWhenFewRequestsAreSampled() throws IOException {
        begin(10, 0, 1, "R");
        finish(11, 0, 1);
        begin(109, 0, 2, "S");
        finish(110, 0, 2);
        try (Pipeline pipeline = new Pipeline(List.of(lab.write(folder)), Progress.NONE)) {
            assertTrue(
                    pipeline.check().problems().stream().anyMatch(p -> p.lack().startsWith("spans cover 2% ")));
        }
    }

    @Test
    void aThreadThatBlocksBetweenStartingASpanAndAttachingItIsNotIdle() throws IOException {
        lab.emit(10, 0, "start", 1, 1, "0".repeat(16) + " 1 R")
                .sleep(12, 0)
                .timerWakes(20, 0, 1)
                .run(20.01, 0, 1);
        attach(25, 0, 1);
        detach(30, 0);
        attach(30.01, 1, 1);
        finish(40, 1, 1);
        analyze(lab);
        assertPath(
                "R",
                "10-12 running main",
                "12-20 timer main",
                "20-25 running main",
                "25-30 running main for R",
                "30-40 running a for R");
    }
}
