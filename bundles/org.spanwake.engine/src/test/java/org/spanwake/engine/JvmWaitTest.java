package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.io.Progress;

/** Requests of a JVM wait for a thread with no span. Thread N runs on CPU N - 1, and parks on an address of its own. */
class JvmWaitTest extends Scenario {
    private static final int TIMED_OUT = -110;
    private static final int OTHER = 4;
    private static final int PACER = 4096;

    private final Lab lab = new Lab();

    /** Runs three workers, and the {@link #OTHER} thread. */
    private void start(String other) {
        lab.thread(9, 9, "java");
        for (int tid = 1; tid <= OTHER; tid++) {
            lab.thread(tid, 9, tid == OTHER ? other : "worker-" + tid);
            lab.run(1, tid - 1, tid);
        }
    }

    private void park(double time, int tid) {
        lab.await(time, tid - 1, 256 * tid, 0);
    }

    private void unpark(double time, int waker, int tid) {
        lab.release(time, waker - 1, 256 * tid, tid, tid - 1).resume(time + 0.01, tid - 1, tid, 0);
    }

    /** A request on a thread parks 1 ms after its start. The caller unparks it before its end. */
    private void request(double start, double end, int tid, String operation) {
        long id = Math.round(start);
        lab.start(start, tid - 1, id, operation).end(end, tid - 1, id);
        park(start + 1, tid);
    }

    private List<Finding> findings() {
        return Findings.of(Summarizer.summarize(analysis, Progress.NONE));
    }

    private void assertOnlyFinding(String id, double ms, String... words) throws IOException {
        analyze(lab);
        List<Finding> findings = findings();
        assertEquals(List.of(id), findings.stream().map(Finding::id).toList());
        Finding finding = findings.get(0);
        assertEquals(ms, (double) finding.timeLost() / Lab.MS, 1);
        for (String word : words) {
            assertTrue((finding.summary() + finding.explanation()).contains(word), finding.toString());
        }
    }

    /** Up to JDK 23, a waiter for a monitor retries after growing timeouts. Later ones park once, as for a future. */
    @ParameterizedTest
    @CsvSource({"3, lock-contention, held by the thread cache-refresh", "0, thread-wait, cannot tell whether"})
    void aLoneWaiterShowsAMonitorOnlyIfItBacksOff(int retries, String finding, String words) throws IOException {
        start("cache-refresh");
        for (int from = 200; from <= 1000; from += 200) {
            request(from, from + 101, 1, "get");
            double time = from + 1;
            for (int retry = 0; retry < retries; retry++) {
                time += Math.pow(8, retry);
                lab.timerWakes(time, 0, 1).resume(time, 0, 1, TIMED_OUT);
                park(time + 0.01, 1);
            }
            unpark(from + 100, OTHER, 1);
        }
        assertOnlyFinding(finding, 495, words, "the thread cache-refresh");
    }

    @Test
    void aThreadThatSleepsMeanwhileIsStillWhatWasWaitedFor() throws IOException {
        start("cache-refresh");
        lab.await(5, 3, 64, 0).timerWakes(90, 3, OTHER).resume(90, 3, OTHER, TIMED_OUT);
        request(10, 101, 1, "get");
        unpark(100, OTHER, 1);
        assertOnlyFinding("thread-wait", 89, "the thread cache-refresh", "slept");
    }

    @Test
    void aThreadThatTheRequestWokeIsDoingItsWork() throws IOException {
        start("helper");
        park(5, OTHER);
        unpark(10.5, 1, OTHER);
        request(10, 101, 1, "get");
        unpark(100, OTHER, 1);
        analyze(lab);
        assertCauses("get", "10-101 cpu");
    }

    /** Three requests wait from 11, 21 and 31 ms after a time. The given threads wake them at 100, 101 and 102 ms. */
    private void threeWait(int from, int... wakers) {
        for (int tid = 1; tid <= 3; tid++) {
            request(from + 10 * tid, from + 103, tid, "get");
        }
        for (int tid = 1; tid <= 3; tid++) {
            unpark(from + 99 + tid, wakers[tid - 1], tid);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "1, 2, lock-contention, held by the thread cache-refresh",
        "4, 4, thread-wait, for the thread cache-refresh",
        // A woken waiter of a CompletableFuture helps to wake the others.
        "1, 1, thread-wait, for the thread cache-refresh",
        "4, 2, thread-wait, for the thread cache-refresh"
    })
    void onlyALockIsPassedFromEachWaiterToTheNext(int second, int third, String finding, String words)
            throws IOException {
        start("cache-refresh");
        threeWait(0, OTHER, second, third);
        assertOnlyFinding(finding, 89 + 80 + 71, words);
    }

    /**
     * Just before it lets go, the holder waits for another thread. That may have had the lock, unless it is the JVM's.
     */
    @ParameterizedTest
    @CsvSource({
        "JFR Thread Samp, report",
        "JFR Sampler Thr, report",
        "C2 CompilerThre, report",
        "G1 Refine#0, report",
        "cache-refresh, the thread cache-refresh"
    })
    void aThreadOfTheJvmItselfHoldsNoLockOfTheApplication(String other, String holder) throws IOException {
        start(other);
        lab.start(5, 1, 5, "report").end(102, 1, 5);
        request(10, 103, 1, "get");
        park(98, 2);
        unpark(99, OTHER, 2);
        unpark(100, 2, 1);
        assertOnlyFinding("lock-contention", holder.equals("report") ? 89 : 90, "held by " + holder);
    }

    @Test
    void aLoneWaiterIsJudgedByOthersOfItsOperationOnly() throws IOException {
        start("cache-refresh");
        threeWait(0, OTHER, 1, 2);
        request(210, 301, 1, "get");
        unpark(300, OTHER, 1);
        request(410, 501, 1, "poll");
        unpark(500, OTHER, 1);
        analyze(lab);
        assertEquals(
                List.of("lock-contention 329", "thread-wait 89"),
                findings().stream()
                        .map(finding -> finding.id() + " " + Math.round((double) finding.timeLost() / Lab.MS))
                        .toList());
    }

    @Test
    void theHolderIsFoundBehindUnsampledWaiters() throws IOException {
        start("cache-refresh");
        park(5, 1);
        request(10, 103, 2, "get");
        park(30, 3);
        unpark(100, OTHER, 1);
        unpark(101, 1, 2);
        unpark(102, 2, 3);
        assertOnlyFinding("lock-contention", 90, "held by the thread cache-refresh");
    }

    @Test
    void wakingAnIdleThreadOfAnotherPoolDoesNotPassALockOn() throws IOException {
        start("producer");
        lab.thread(5, 9, "logger")
                .run(2, 2, 5)
                .start(3, 2, 99, "log")
                .end(3.1, 2, 99)
                .await(4, 2, 64, 0);
        request(10, 102, 1, "get");
        unpark(100, OTHER, 1);
        lab.release(101, 0, 64, 5, 2).resume(101.01, 2, 5, 0);
        assertOnlyFinding("thread-wait", 89, "the thread producer");
    }

    @ParameterizedTest
    @CsvSource({
        "ZWorkerYoung#0, gc-pause, collector stalled",
        "ZWorker#12, gc-pause, collector stalled",
        "XWorker#0, gc-pause, collector stalled",
        "ZDriverMajor, gc-pause, collector stalled",
        "Shenandoah Cont, gc-pause, collector stalled",
        "VM Thread, gc-pause, Stop-the-world",
        "ZipWorker#0, thread-wait, ZipWorker#0"
    })
    void aWaitThatACollectorEndsIsAStall(String thread, String finding, String words) throws IOException {
        start(thread);
        for (int from = 200; from <= 1000; from += 200) {
            request(from, from + 101, 1, "get");
            unpark(from + 100, OTHER, 1);
        }
        assertOnlyFinding(finding, 495, words);
    }

    @ParameterizedTest
    @CsvSource({"Shenandoah Cont, pause", "G1 Service, sleep"})
    void aTimedWaitIsPacingOnShenandoahsAddressOnly(String collector, String cause) throws IOException {
        start(collector);
        lab.thread(5, 9, "VM Periodic Tas").run(2, 2, 5).release(5, 2, PACER, 0, 0);
        lab.start(10, 0, 1, "get").await(11, 0, PACER, 0).timerWakes(21, 0, 1).resume(21, 0, 1, TIMED_OUT);
        park(25, 1);
        analyze(lab.timerWakes(35, 0, 1).resume(35, 0, 1, TIMED_OUT).end(36, 0, 1));
        assertCauses("get", "10-11 cpu", "11-21 " + cause, "21-25 cpu", "25-35 sleep", "35-36 cpu");
    }
}
