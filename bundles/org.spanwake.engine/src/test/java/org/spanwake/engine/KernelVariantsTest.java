package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.UnknownReason;

/** Waits on kernels, file systems and hosts that differ from the guests of the recordings. */
class KernelVariantsTest extends Scenario {
    private static final int IDLE_WORKER = 128;

    private final Lab lab = new Lab()
            .threads("a", "b")
            .thread(8, 8, "kworker/3:1")
            .thread(9, 9, "kworker/2:1")
            .thread(50, 50, "bystander");

    /** Request A sleeps from 11 ms. Meanwhile a worker does a job for request B. */
    private void waitBesideAnotherJob() {
        lab.run(1, 0, 1)
                .run(1, 1, 2)
                .run(1, 2, 9)
                .run(2, 2, IDLE_WORKER, 0)
                .run(1, 3, 8)
                .run(2, 3, IDLE_WORKER, 0);
        lab.start(10, 0, 1, "A")
                .start(10, 1, 2, "B")
                .block(10.9, 0, "issue", 64)
                .run(11, 0, Lab.UNINTERRUPTIBLE, 0);
        lab.wake(38, 1, 9, 2).run(38, 2, 9).run(38.1, 2, IDLE_WORKER, 0);
    }

    private void workerWakesA() throws IOException {
        lab.run(40, 2, 9).wake(41, 2, 1, 0).run(41, 2, IDLE_WORKER, 0).run(41, 0, 1);
        analyze(lab.end(42, 0, 1).end(42, 1, 2));
    }

    @Test
    void aWriteThatCompletesInASharedWorkerWaitsForTheDisk() throws IOException {
        waitBesideAnotherJob();
        lab.irq(40, 2, () -> lab.block(40, 2, "complete", 64).wake(40, 2, 9, 2));
        workerWakesA();
        assertPath(
                "A",
                "10-11 running a for A",
                "11-40 disk a for A",
                "40-41 running kworker/2:1 (io)",
                "41-42 running a for A");
    }

    @ParameterizedTest
    @CsvSource({
        // The data follows the first flush at once, so the three requests are one write.
        "25, 128, 15",
        // The first flush ended long before, and was somebody else's.
        "16, 128, 26",
        // What completes is not that write.
        "25, 256, 40"
    })
    void aDurableWriteWaitsForTheDiskFromItsFirstFlush(double flushed, long sector, double diskFrom)
            throws IOException {
        waitBesideAnotherJob();
        withoutSectors(15, 0, "issue", 0);
        withoutSectors(flushed, 0, "complete", 0);
        lab.block(26, 0, "issue", 128).block(27, 0, "complete", 128);
        withoutSectors(28, 0, "issue", 0);
        lab.irq(40, 2, () -> {
            withoutSectors(40, 2, "complete", 0);
            withoutSectors(40, 2, "complete", sector);
            lab.wake(40, 2, 9, 2);
        });
        workerWakesA();
        for (int time = 12; time < 40; time++) {
            assertEquals(time >= diskFrom, detailAt("A", time).equals("8:0"), "at " + time);
        }
    }

    private void withoutSectors(double time, int cpu, String what, long sector) {
        lab.event(time, cpu, "block_rq_" + what, "dev", 8 << 20, "sector", sector, "nr_sector", 0);
    }

    @Test
    void aWriteThatPassesThroughTwoWorkersNamesTheDisk() throws IOException {
        waitBesideAnotherJob();
        lab.irq(39, 3, () -> lab.block(39, 3, "complete", 64).wake(39, 3, 8, 3));
        lab.run(39, 3, 8).wake(40, 3, 9, 2).run(40, 3, IDLE_WORKER, 0);
        workerWakesA();
        assertEquals("8:0", detailAt("A", 20));
    }

    @Test
    void whoeverElseWokeTheWorkerIsNotBlamed() throws IOException {
        waitBesideAnotherJob();
        lab.wake(40, 1, 9, 2);
        workerWakesA();
        assertPath(
                "A",
                "10-11 running a for A",
                "11-40 unknown kworker/2:1 (io)",
                "40-41 running kworker/2:1 (io)",
                "41-42 running a for A");
    }

    @ParameterizedTest
    @CsvSource({
        "2, 50, 40.02, disk a for A",
        "2, 0, 40.02, disk a for A",
        "1, 0, 40.02, disk a for A",
        "1, 50, 40.02, running bystander (other)",
        "2, 50, 40.4, running bystander (other)"
    })
    void aRequestMayCompleteInAnInterruptThatHasNoEvent(int state, int occupant, double woken, String wait)
            throws IOException {
        lab.run(1, 0, 1).start(10, 0, 1, "A").block(10.9, 0, "issue", 64).run(11, 0, state, occupant);
        lab.block(40.01, 0, "complete", 64).wake(woken, 0, 1, 0).run(40.45, 0, 1);
        analyze(lab.end(42, 0, 1));
        assertPath("A", "10-11 running a for A", "11-40 " + wait, "40-42 running a for A");
    }

    private void sleepBeforeCpuThreeBegins() {
        lab.run(1, 0, 1).start(10, 0, 1, "A").sleep(20, 0).run(501, 3, 77);
        lab.kernel.onlineAt(3, Lab.nanos(500));
    }

    @Test
    void aCpuThatComesOnlineLateHidesNothing() throws IOException {
        sleepBeforeCpuThreeBegins();
        analyze(lab.timerWakes(60, 0, 1).run(60, 0, 1).end(70, 0, 1));
        assertPath("A", "10-20 running a for A", "20-60 timer a for A", "60-70 running a for A");
    }

    @Test
    void butOneThatIsGivenThreadsWasOnlyUntraced() throws IOException {
        sleepBeforeCpuThreeBegins();
        analyze(lab.wake(30, 1, 1, 3).run(60, 0, 1).end(70, 0, 1));
        assertEquals(State.UNKNOWN, segments("A").get(segments("A").size() - 2).state());
        assertEquals(UnknownReason.BEFORE_TRACE.description(), detailAt("A", 45));
    }

    @Test
    void aSoftirqThatIsPreemptedGoesOnWithItsThread() throws IOException {
        lab.thread(7, 7, "irq/24-nvme0q1")
                .run(1, 0, 1)
                .run(1, 1, 50)
                .start(10, 0, 1, "A")
                .sleep(11, 0);
        lab.event(40, 1, "irq_softirq_entry", "vec", 3).run(40.01, 1, 7).run(40.02, 1, Lab.SLEEPING, 50);
        lab.arrive(40.03, 1, 2, 1, 1000, 100).wake(40.04, 1, 1, 0).event(40.05, 1, "irq_softirq_exit");
        analyze(lab.run(40.06, 0, 1).end(41, 0, 1));
        assertEquals("untraced peer 10.0.0.2:2", detailAt("A", 20));
    }

    @ParameterizedTest
    @CsvSource({"true, unknown a for A", "false, running bystander (other)"})
    void withoutSchedWakingAWakeUpMayHaveComeFromAnotherCpu(boolean otherWrites, String wait) throws IOException {
        lab.without("sched_waking")
                .run(1, 0, 1)
                .run(1, 1, 2)
                .start(10, 0, 1, "A")
                .run(11, 0, Lab.SLEEPING, 50);
        lab.enter(12, 0, "write", 9).enter(30, 1, otherWrites ? "write" : "fsync", 4);
        lab.exit(50, 1, "write", 1);
        analyze(lab.wakeup(40, 0, 1, 0).run(40, 0, 1).end(42, 0, 1));
        assertPath("A", "10-11 running a for A", "11-40 " + wait, "40-42 running a for A");
    }

    @Test
    void theExecEventOfOldTracersIsRead() throws IOException {
        lab.run(1, 0, 1).event(2, 0, "sched_process_exec", "pid", 1, "old_pid", 1);
        analyze(lab.start(10, 0, 1, "A").end(20, 0, 1));
        assertPath("A", "10-20 running a for A");
    }

    @Test
    void aBacklogThreadDeliversPacketsAsAnInterruptDoes() throws IOException {
        lab.thread(7, 7, "backlog_napi/1").run(1, 0, 1).start(10, 0, 1, "A").sleep(11, 0);
        lab.run(40, 1, 7).arrive(40.03, 1, 2, 1, 1000, 100).wake(40.04, 1, 1, 0);
        analyze(lab.run(40.06, 0, 1).end(41, 0, 1));
        assertEquals("untraced peer 10.0.0.2:2", detailAt("A", 20));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void callsThatAreDeclaredButNeverMadeWereNotRecorded(boolean made) throws IOException {
        lab.kernel.declare("syscall_entry_write", "fd", 0);
        lab.kernel.declare("syscall_entry_read", "fd", 0);
        lab.kernel.declare("syscall_exit_read", "ret", 0);
        lab.run(1, 0, 1).start(10, 0, 1, "A").release(11, 0, 0x7000, 0, 0);
        analyze((made ? lab.enter(12, 0, "read", 3).exit(13, 0, "read", 1) : lab).end(20, 0, 1));
        assertEquals(made, analysis.graph().hosts().get(0).kernel().has(Capability.SYSTEM_CALLS));
    }
}
