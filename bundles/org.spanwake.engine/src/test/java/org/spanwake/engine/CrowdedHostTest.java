package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.io.Progress;

/** Throttling is told from a neighbour on hosts with other timers and other limits. */
class CrowdedHostTest extends Scenario {
    private List<Finding> findings(Lab lab) throws IOException {
        analyze(lab);
        return Findings.of(Summarizer.summarize(analysis, Progress.NONE));
    }

    private void assertOnlyANeighbour(Lab lab) throws IOException {
        assertEquals(
                List.of("noisy-neighbour"),
                findings(lab).stream().map(Finding::id).toList());
    }

    private void assertOnlyThrottled(double ms, Lab lab) throws IOException {
        List<Finding> findings = findings(lab);
        assertEquals(
                List.of("cpu-throttling"), findings.stream().map(Finding::id).toList());
        assertEquals(ms, findings.get(0).timeLost() / 1e6, ms / 200);
        assertTrue(
                findings.get(0).summary().contains("period 100 ms"),
                findings.get(0).summary());
    }

    /** Some of these keep step with the tick of 250 Hz, and fire just before it. */
    @ParameterizedTest
    @CsvSource({"0.1, 1", "10, 4", "25, 4", "49, 4", "50, 1", "50, 4", "99, 1", "100, 4", "125, 1", "997, 4"})
    void aProfilerIsNoLimit(double hertz, int cpus) throws IOException {
        Lab lab = CrowdedHosts.neighbour();
        for (int cpu = 0; cpu < cpus; cpu++) {
            CrowdedHosts.timer(lab, cpu, CrowdedHosts.PROFILER, 3.9, 1000 / hertz, 3000);
        }
        assertOnlyANeighbour(lab);
    }

    /** With four jobs, the service gets a turn every 20 ms, right after each sample at 50 Hz. */
    @ParameterizedTest
    @CsvSource({"3, false, 0.1", "3, true, 0.1", "5, false, 99", "4, false, 50"})
    void norIsATimerThatEndsTurns(int jobs, boolean sliceTimer, double hertz) throws IOException {
        Lab lab = CrowdedHosts.saturated(jobs, sliceTimer);
        for (int cpu = 0; cpu < 4; cpu++) {
            CrowdedHosts.timer(lab, cpu, CrowdedHosts.PROFILER, 3.9, 1000 / hertz, 3000);
        }
        assertOnlyANeighbour(lab);
    }

    @Test
    void norAreTheLimitsOfOtherContainers() throws IOException {
        Lab lab = CrowdedHosts.saturated(4, false);
        for (int container = 0; container < 40; container++) {
            CrowdedHosts.timer(lab, 1, CrowdedHosts.PERIOD, 4 + 2.5 * container, 100, 3000);
        }
        assertOnlyANeighbour(lab);
    }

    @ParameterizedTest
    @CsvSource({"4, false, true", "4, true, true", "4, true, false", "1, true, true"})
    void siblingsThatRunOnTheirWayToBeingThrottledChangeNothing(int siblings, boolean run, boolean busy)
            throws IOException {
        assertOnlyThrottled(29 * 80, CrowdedHosts.throttled(siblings, run, busy));
    }

    /** A limit of 2 ms in 10 on a busy CPU. The same timer is not in doubt if turns do not follow it. */
    @ParameterizedTest
    @CsvSource({"10, unclear-cpu-wait", "12, noisy-neighbour"})
    void aPeriodOfAFewTicksLeavesTheWaitsInDoubt(int turn, String finding) throws IOException {
        Lab lab = new Lab()
                .thread(1, 1, "service")
                .thread(50, 50, "batch-job")
                .run(1, 0, 1)
                .start(2, 0, 1, "get");
        double time = 4;
        for (int i = 1; i <= 100; i++) {
            double tick = 4 * Math.ceil((turn * i + 1) / 4.0);
            lab.run(time + 2, 0, 50).run(tick + 0.01, 0, 1);
            time = tick;
        }
        CrowdedHosts.timer(lab.end(time + 1, 0, 1), 0, CrowdedHosts.TICK, 4, 4, 1300);
        assertEquals(
                finding,
                findings(CrowdedHosts.timer(lab, 1, CrowdedHosts.PERIOD, 11, 10, 1300))
                        .get(0)
                        .id());
    }

    @Test
    void aLimitIsFoundBesideAProfiler() throws IOException {
        Lab lab = CrowdedHosts.throttled(4, false, true);
        for (int cpu = 0; cpu < 4; cpu++) {
            CrowdedHosts.timer(lab, cpu, CrowdedHosts.PROFILER, 0.2, 20, 3100);
        }
        assertOnlyThrottled(29 * 80, lab);
    }

    @ParameterizedTest
    @CsvSource({"0.002, 20.05", "20, 20.05", "30, 30.05"})
    void anotherLimitedContainerIsNotBlamed(double phase, double otherRuns) throws IOException {
        assertOnlyThrottled(29 * 80, CrowdedHosts.twoLimits(phase, otherRuns));
    }

    /** Both processes resume at one refill. Only if they share the quota does the second run while the first could. */
    @ParameterizedTest
    @CsvSource({"service, 104-140 neighbour;140-200 throttling", "other-container, 104-200 throttling"})
    void processesOfOneNameAndTimerShareAGroup(String other, String causes) throws IOException {
        Lab lab = new Lab()
                .thread(1, 1, "service")
                .thread(50, 50, other)
                .run(100, 0, 1)
                .start(101, 0, 1, "get");
        for (int refill = 100; refill < 1000; refill += 100) {
            lab.run(refill + 4, 0, 50).run(refill + 40, 0, 0).run(refill + 100.05, 0, 1);
        }
        CrowdedHosts.timer(lab.end(202, 0, 1), 0, CrowdedHosts.TICK, 4.002, 4, 1100);
        analyze(CrowdedHosts.timer(lab, 1, CrowdedHosts.PERIOD, 100, 100, 1100));
        assertCauses("get", ("101-104 cpu;" + causes + ";200-202 cpu").split(";"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aContainerMayWaitForItsPodsRefill(boolean pod) throws IOException {
        assertOnlyThrottled(40 * 70, CrowdedHosts.nested(pod));
    }
}
