package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LossTest extends Scenario {
    private final Lab lab =
            new Lab().threads("a", "b", "c").run(1, 0, 1).run(1, 1, 2).start(10, 0, 1, "R");

    @Test
    void aSleeperMayHaveRunUnseenWhileAnyCpuLostEvents() throws IOException {
        lab.kernel.lose(3, Lab.nanos(25), Lab.nanos(30));
        analyze(lab.run(31, 3, 0)
                .sleep(20, 0)
                .wake(40, 1, 1, 0)
                .run(41, 0, 1)
                .end(50, 0, 1)
                .start(60, 0, 2, "later")
                .end(70, 0, 2));
        assertPath(
                "R",
                "10-20 running a for R",
                "20-30 unknown a for R",
                "30-40 running b (other)",
                "40-41 preempted a for R",
                "41-50 running a for R");
        assertEquals(
                List.of("events were lost", "lost_events", ""),
                List.of(detailAt("R", 22), quality("R"), quality("later")));
    }

    @Test
    void anInterruptWhoseExitWasLostDoesNotColourLaterWakeUps() throws IOException {
        lab.kernel.lose(1, Lab.nanos(12), Lab.nanos(15));
        lab.event(11, 1, "timer_hrtimer_expire_entry", "function", 1)
                .event(13, 1, "timer_hrtimer_expire_exit", "hrtimer", 1);
        analyze(lab.run(16, 1, 3).sleep(20, 0).wake(30, 1, 1, 0).run(31, 0, 1).end(40, 0, 1));
        assertPath(
                "R",
                "10-20 running a for R",
                "20-30 running c (other)",
                "30-31 preempted a for R",
                "31-40 running a for R");
    }

    @Test
    void theNextSwitchTellsWhoRanAfterALoss() throws IOException {
        lab.kernel.lose(0, Lab.nanos(20), Lab.nanos(30));
        analyze(lab.end(40, 0, 1).sleep(50, 0));
        assertPath("R", "10-20 running a for R", "20-30 unknown a for R", "30-40 running a for R");
    }

    @Test
    void aSnapshotIsSoundOnlyOnceEveryCpuHasBegun() throws IOException {
        lab.kernel.startAt(1, Lab.nanos(30));
        lab.without("lttng_statedump.*")
                .sleep(15, 0)
                .wake(20, 1, 1, 1)
                .run(21, 1, 1)
                .run(25, 1, Lab.SLEEPING, 2);
        analyze(lab.wake(40, 1, 1, 0).run(41, 0, 1).end(50, 0, 1).sleep(60, 1));
        assertPath(
                "R",
                "10-15 running a for R",
                "15-30 unknown a for R",
                "30-40 running b (other)",
                "40-41 preempted a for R",
                "41-50 running a for R");
        assertEquals(
                List.of("before the kernel trace began", "outside_kernel_trace"),
                List.of(detailAt("R", 20), quality("R")));
        assertEquals(Map.of(), analysis.counters().raised());
    }

    @Test
    void nothingIsKnownAfterTheLastKernelEventThoughItsPacketEndsLater() throws IOException {
        lab.kernel.stopAt(Lab.nanos(25));
        analyze(lab.wake(20, 1, 2, 1).end(40, 0, 1));
        assertPath("R", "10-20 running a for R", "20-40 unknown a for R");
    }
}
