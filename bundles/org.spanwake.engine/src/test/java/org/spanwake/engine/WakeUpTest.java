package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.path.PathCursor;

class WakeUpTest extends Scenario {
    private final Lab lab =
            new Lab().threads("a", "b").run(1, 0, 1).run(1, 1, 2).start(10, 0, 1, "R");

    @Test
    void aWakingBeforeTheSwitchOutEndsThatSleep() throws IOException {
        analyze(lab.waking(19, 1, 1, 0)
                .sleep(20, 0)
                .wakeup(21, 1, 1, 0)
                .run(25, 0, 1)
                .end(30, 0, 1));
        assertPath("R", "10-20 running a for R", "20-25 preempted a for R", "25-30 running a for R");
    }

    @Test
    void butNotIfItsWakeupCameFirstToo() throws IOException {
        analyze(lab.wake(19, 1, 1, 0).sleep(20, 0).run(25, 0, 1).end(30, 0, 1));
        assertPath("R", "10-20 running a for R", "20-25 unknown a for R", "25-30 running a for R");
        assertEquals(1, analysis.counters().get(Counter.MISSING_WAKE_UPS));
        assertEquals("events_not_recorded", quality("R"));
    }

    @Test
    void aTimerIsNotBlamedOnTheThreadThatItInterrupts() throws IOException {
        analyze(lab.sleep(20, 0).timerWakes(30, 1, 1).run(30, 1, 1).end(40, 1, 1));
        assertPath("R", "10-20 running a for R", "20-30 timer a for R", "30-40 running a for R");
    }

    @Test
    void norWhereTimersWereNotRecorded() throws IOException {
        analyze(lab.without("timer_.*")
                .sleep(20, 0)
                .timerWakes(30, 1, 1)
                .run(30, 1, 1)
                .end(40, 1, 1));
        assertPath("R", "10-20 running a for R", "20-30 unknown a for R", "30-40 running a for R");
        assertTrue(analysis.warnings().stream().anyMatch(warning -> warning.contains("did not record timers")));
    }

    @Test
    void anInterruptTakesTimeFromItsThread() throws IOException {
        lab.event(20, 0, "irq_softirq_entry", "vec", 9).event(22, 0, "irq_handler_entry", "irq", 9, "name", "device");
        analyze(lab.event(24, 0, "irq_handler_exit")
                .event(26, 0, "irq_softirq_exit")
                .end(30, 0, 1));
        assertPath("R", "10-20 running a for R", "20-26 interrupt a for R", "26-30 running a for R");
        assertEquals(
                List.of("softirq RCU", "irq 9 device", "softirq RCU"),
                List.of(detailAt("R", 21), detailAt("R", 23), detailAt("R", 25)));
    }

    @Test
    void theQueuesOfOneDeviceKeepTheirOwnNames() throws IOException {
        lab.event(20, 0, "irq_handler_entry", "irq", 30, "name", "nvme0q20").event(22, 0, "irq_handler_exit");
        lab.event(24, 0, "irq_handler_entry", "irq", 31, "name", "nvme0q10").event(26, 0, "irq_handler_exit");
        analyze(lab.end(30, 0, 1));
        assertEquals(List.of("irq 30 nvme0q20", "irq 31 nvme0q10"), List.of(detailAt("R", 21), detailAt("R", 25)));
    }

    @Test
    void anUnexplainedInterruptIsNamedButNoCause() throws IOException {
        analyze(lab.sleep(20, 0)
                .irq(30, 1, () -> lab.wake(30, 1, 1, 0))
                .run(31, 0, 1)
                .end(40, 0, 1));
        assertEquals("woken by the interrupt irq 9 device", detailAt("R", 25));
    }

    @ParameterizedTest
    @ValueSource(strings = {"irq/31-nvme0q1", "ksoftirqd/2"})
    void interruptThreadsAreInterruptContext(String name) throws IOException {
        lab.thread(9, 9, name)
                .enter(11, 0, "fsync", 3)
                .block(19, 0, "issue", 64)
                .run(20, 0, Lab.UNINTERRUPTIBLE, 0)
                .run(29, 2, 9);
        Runnable complete = () -> lab.block(30, 2, "complete", 64).wake(30, 2, 1, 0);
        if (name.startsWith("irq")) {
            complete.run();
        } else {
            lab.softirq(30, 2, 4, complete);
        }
        analyze(lab.run(31, 0, 1).exit(32, 0, "fsync", 0).end(40, 0, 1));
        assertPath(
                "R", "10-20 running a for R", "20-30 disk a for R", "30-31 preempted a for R", "31-40 running a for R");
    }

    @Test
    void aDiskWaitNamesTheFileTheJournalAndWhoWasAhead() throws IOException {
        lab.thread(9, 9, "jbd2/sda-8").event(0, 0, "lttng_statedump_block_device", "dev", 8 << 20, "diskname", "sda");
        lab.event(11, 0, "syscall_entry_openat", "filename", "/wal")
                .exit(12, 0, "openat", 3)
                .enter(13, 0, "fsync", 3);
        lab.start(14, 1, 2, "compact").block(15, 1, "issue", 900).run(20, 0, Lab.UNINTERRUPTIBLE, 9);
        lab.block(21, 0, "issue", 64)
                .run(22, 0, Lab.UNINTERRUPTIBLE, 0)
                .irq(30, 0, () -> lab.block(30, 0, "complete", 64).wake(30, 0, 9, 0));
        analyze(lab.run(30, 0, 9)
                .wake(32, 0, 1, 0)
                .run(32, 0, Lab.SLEEPING, 1)
                .exit(33, 0, "fsync", 0)
                .end(40, 0, 1)
                .end(41, 1, 2));
        assertPath(
                "R",
                "10-20 running a for R",
                "20-22 running jbd2/sda-8 (io)",
                "22-30 disk jbd2/sda-8 (io)",
                "30-32 running jbd2/sda-8 (io)",
                "32-40 running a for R");
        assertEquals(
                "sda, fsync /wal, through jbd2/sda-8, behind 1 request of b (tid 2, for compact of request "
                        + "0".repeat(31) + "2)",
                detailAt("R", 25));
    }

    @Test
    void aPreemptionNamesWhoHadTheCpuAndForWhom() throws IOException {
        analyze(lab.sleep(11, 1)
                .timerWakes(20, 0, 2)
                .run(20, 0, 256, 2)
                .start(22, 0, 2, "other")
                .end(28, 0, 2)
                .run(29, 0, Lab.SLEEPING, 1)
                .end(40, 0, 1));
        assertEquals("CPU 0 taken by b (tid 2, for other of request " + "0".repeat(31) + "2)", detailAt("R", 25));
        assertEquals(
                List.of(20L, 22L, 28L),
                segments("R").stream()
                        .filter(s -> s.state() == State.PREEMPTED)
                        .map(s -> ms(s.start()))
                        .toList());
    }

    @Test
    void eachMigrationChangesWhoHasTheCpu() throws IOException {
        lab.run(2, 2, 8).run(20, 0, 9).event(22, 1, "sched_migrate_task", "tid", 1, "dest_cpu", 1);
        analyze(lab.event(24, 2, "sched_migrate_task", "tid", 1, "dest_cpu", 2)
                .run(26, 2, Lab.SLEEPING, 1)
                .end(30, 2, 1));
        assertEquals(
                List.of("CPU 0 taken by t9 (tid 9)", "CPU 1 taken by b (tid 2)", "CPU 2 taken by t8 (tid 8)"),
                List.of(detailAt("R", 21), detailAt("R", 23), detailAt("R", 25)));
    }

    @Test
    void aReusedTidIsANewThreadWhosePastIsItsParents() throws IOException {
        lab.thread(7, 7, "job").run(2, 2, 7).run(5, 2, Lab.DEAD, 0).sleep(20, 0);
        lab.event(25, 1, "sched_process_fork", "parent_tid", 2, "child_tid", 7)
                .run(26, 2, 7)
                .wake(30, 2, 1, 0);
        analyze(lab.run(31, 0, 1).end(40, 0, 1));
        assertPath(
                "R",
                "10-20 running a for R",
                "20-25 running b (other)",
                "25-26 preempted job (other)",
                "26-30 running job (other)",
                "30-31 preempted a for R",
                "31-40 running a for R");
        assertEquals(
                2,
                analysis.graph().hosts().get(0).kernel().threads().stream()
                        .filter(thread -> thread.tid() == 7)
                        .count());
    }

    @Test
    void aChainOfTwentyThousandWaitsNeedsNoStack() throws IOException {
        int last = 20_010;
        lab.sleep(11, 0);
        for (int tid = 10; tid <= last; tid++) {
            lab.run(2 + tid * 1e-4, 2, Lab.SLEEPING, tid);
        }
        for (int tid = last; tid > 10; tid--) {
            double time = 30 + (last - tid) * 1e-4;
            lab.wake(time, 2, tid - 1, 2).run(time + 5e-5, 2, Lab.SLEEPING, tid - 1);
        }
        analyze(lab.wake(35, 2, 1, 0).run(36, 0, 1).end(40, 0, 1));
        PathCursor piece = new PathCursor(analysis.graph()).walk(span("R"), Lab.EPOCH + 20 * Lab.MS, Long.MAX_VALUE);
        assertTrue(piece.next());
        assertEquals(last, piece.lane().thread().tid());
        assertTrue(piece.hops() > 19_900);
    }
}
