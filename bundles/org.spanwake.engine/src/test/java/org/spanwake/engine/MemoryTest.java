package org.spanwake.engine;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryTest extends Scenario {
    private final Lab lab =
            new Lab().threads("a").run(1, 0, 1).start(10, 0, 1, "A").end(50, 0, 1);

    private Lab reclaim(String kind) {
        return lab.event(12, 0, "mm_vmscan_" + kind + "_reclaim_begin", "order", 0)
                .event(20, 0, "mm_vmscan_" + kind + "_reclaim_end", "nr_reclaimed", 0);
    }

    private Lab fault() {
        return lab.event(12, 0, "spanwake_file_fault_entry", "ip", 0).event(45, 0, "spanwake_file_fault_exit", "ip", 0);
    }

    private Lab sleepOnATimer(int state) {
        return lab.run(21, 0, state, 0).timerWakes(40, 0, 1).run(40, 0, 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"direct", "memcg"})
    void reclaimIsMemoryThoughTheThreadRuns(String kind) throws IOException {
        analyze(reclaim(kind));
        assertCauses("A", "10-12 cpu", "12-20 memory", "20-50 cpu");
        assertPath("A", "10-50 running a for A");
    }

    @Test
    void anUninterruptibleSleepAfterACgroupsReclaimIsItsPenalty() throws IOException {
        reclaim("memcg");
        analyze(sleepOnATimer(Lab.UNINTERRUPTIBLE));
        assertCauses("A", "10-12 cpu", "12-20 memory", "20-21 cpu", "21-40 memory", "40-50 cpu");
    }

    @Test
    void anOrdinarySleepAfterReclaimStaysASleep() throws IOException {
        reclaim("memcg");
        analyze(sleepOnATimer(Lab.SLEEPING));
        assertCauses("A", "10-12 cpu", "12-20 memory", "20-21 cpu", "21-40 sleep", "40-50 cpu");
    }

    @Test
    void withNoReclaimAnUninterruptibleSleepIsNoPenalty() throws IOException {
        analyze(sleepOnATimer(Lab.UNINTERRUPTIBLE));
        assertCauses("A", "10-21 cpu", "21-40 sleep", "40-50 cpu");
    }

    @Test
    void aFaultThatWaitsForADiskIsMemory() throws IOException {
        fault().block(13, 0, "issue", 8).run(14, 0, Lab.UNINTERRUPTIBLE, 0);
        analyze(lab.irq(40, 0, () -> lab.block(40, 0, "complete", 8).wake(40, 0, 1, 0))
                .run(40, 0, 1));
        assertCauses("A", "10-12 cpu", "12-45 memory", "45-50 cpu");
    }

    @Test
    void aFaultThatFindsItsPageIsNot() throws IOException {
        analyze(fault());
        assertCauses("A", "10-50 cpu");
    }
}
