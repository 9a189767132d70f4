package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.Counter;

/**
 * What the recorder's files add to a trace. In the story, threads a and b of one process each wait for 80 ms, on their
 * own CPU and behind a hog, and no timer says why.
 */
class CgroupLogTest extends Scenario {
    private static final String ID = "0123456789ab" + "c".repeat(52);
    private static final String POD = "/kubepods.slice/kubepods-pod11111111_2222_3333_4444_555555555555.slice";
    private static final String CONTAINER = POD + "/cri-containerd-" + ID + ".scope";

    private final Lab lab = new Lab().threads("a", "b").thread(8, 8, "hog").thread(9, 9, "hog");
    private final StringBuilder cgroups =
            new StringBuilder("time_ns,cgroup,pids,quota_us,period_us,nr_periods,nr_throttled,throttled_us,tids\n");
    private final StringBuilder throttles = new StringBuilder("version,cgroup,cpu,start_ns,end_ns\n");

    CgroupLogTest() {
        lab.run(1, 0, 1).start(2, 0, 1, "A").run(20, 0, 8).run(100, 0, 1).end(110, 0, 1);
        lab.run(1, 1, 2).start(2, 1, 2, "B").run(20, 1, 9).run(100, 1, 2).end(110, 1, 2);
    }

    private void group(String name, String pids, String tids, int throttledPeriods) {
        cgroups.append("%d,%s,%s,20000,100000,0,0,0,%s%n".formatted(Lab.EPOCH, name, pids, tids));
        cgroups.append("%d,%s,,20000,100000,2,%d,%d,%n"
                .formatted(Lab.EPOCH + Lab.nanos(200), name, throttledPeriods, 50_000 * throttledPeriods));
    }

    private void throttle(String cgroup, Object cpu, double from, double to) {
        throttles.append("1,%s,%s,%d,%d%n".formatted(cgroup, cpu, Lab.nanos(from), Lab.nanos(to)));
    }

    private List<Finding> findings() throws IOException {
        Path session = Files.createDirectories(folder.resolve("lab"));
        Files.writeString(session.resolve("cgroups.csv"), cgroups);
        Files.writeString(session.resolve("throttles.csv"), throttles);
        analyze(lab);
        return Findings.of(Summarizer.summarize(analysis, Progress.NONE));
    }

    @Test
    void probesMeasureEachLimitAboveAThreadOnItsOwnCpu() throws IOException {
        group(POD, "1", "1 2", 1);
        group(CONTAINER, "1", "1 2", 1);
        group("/other", "9", "9", 1);
        throttle(CONTAINER, 0, 20, 50);
        throttle(POD, 0, 40, 70);
        throttle("/other", 1, 20, 90);
        throttle("", "", 0, 200);
        Finding finding = findings().stream()
                .filter(one -> one.id().equals("cpu-throttling"))
                .findFirst()
                .orElseThrow();
        assertCauses("A", "2-20 cpu", "20-70 throttling", "70-100 neighbour", "100-110 cpu");
        assertCauses("B", "2-20 cpu", "20-100 neighbour", "100-110 cpu");
        assertEquals("CPU limit, period 100 ms (measured)", detailAt("A", 30));
        assertTrue(
                finding.summary().contains("container 0123456789ab of pod 11111111-2222-3333-4444-555555555555"),
                finding.summary());
        assertTrue(
                Stream.of("is measured", "cgroup " + POD + ",", "cgroup " + CONTAINER + ",")
                        .allMatch(finding.explanation()::contains),
                finding.explanation());
    }

    @Test
    void theThreadsOfAProcessMayBeInDifferentGroups() throws IOException {
        group("/svc", "1", "2", 1);
        throttle("/svc", 0, 20, 100);
        throttle("/svc", 1, 20, 100);
        throttle("", "", 0, 200);
        findings();
        assertCauses("A", "2-20 cpu", "20-100 neighbour", "100-110 cpu");
        assertCauses("B", "2-20 cpu", "20-100 throttling", "100-110 cpu");
    }

    @Test
    void aProcessThatLivesBetweenTwoSamplesIsInItsParentsGroup() throws IOException {
        lab.event(120, 0, "sched_process_fork", "parent_tid", 1, "parent_pid", 1, "child_tid", 30, "child_pid", 30);
        lab.run(121, 2, 30)
                .start(122, 2, 3, "C")
                .run(130, 2, 40)
                .run(150, 2, 30)
                .end(151, 2, 3)
                .run(152, 2, Lab.DEAD, 0);
        group("/svc", "1", "1 2", 1);
        throttle("/svc", 2, 130, 150);
        throttle("", "", 0, 200);
        findings();
        assertCauses("C", "122-130 cpu", "130-150 throttling", "150-151 cpu");
    }

    @Test
    void whereTheProbesMissedEventsTheCountersAreReportedAndNobodyIsBlamed() throws IOException {
        group("/svc", "1", "", 1);
        throttle("", "", 0, 50);
        List<Finding> findings = findings();
        assertCauses("A", "2-20 cpu", "20-100 unclear_cpu_wait", "100-110 cpu");
        assertEquals(
                List.of("unclear-cpu-wait CRITICAL", "cpu-throttling WARNING"),
                findings.stream().map(one -> one.id() + " " + one.severity()).toList());
        assertTrue(findings.get(1).explanation().contains("throttled in 1 of 2 periods, for 50.0 ms"));
    }

    @Test
    void aThrottledGroupMayExplainOnlyTheWaitsOfItsOwnThreads() throws IOException {
        lab.thread(3, 3, "c").run(1, 2, 3).start(2, 2, 3, "C").end(10, 2, 3);
        group("/pod", "1", "1 2", 1);
        group("/pod/a", "1", "1", 1);
        group("/pod/ab", "3", "3", 1);
        throttle("", "", 0, 50);
        List<String> explained = findings().stream()
                .filter(one -> one.id().equals("cpu-throttling"))
                .map(one -> one.summary().replaceAll(".* cgroup (\\S+),.*", "$1 ")
                        + one.severity()
                        + one.explanation().replaceAll(".*may also explain( .* ms) of .*|.*", "$1"))
                .sorted()
                .toList();
        assertEquals(List.of("/pod WARNING 160 ms", "/pod/a WARNING 80.0 ms", "/pod/ab INFO"), explained);
    }

    @Test
    void aProcessInNoListedGroupHasNoLimitAndOthersCountersAreNotReported() throws IOException {
        lab.tick(99, 3, 8, 80).tick(199, 3, 8, 80);
        group("/other", "9", "", 1);
        assertEquals(
                List.of("noisy-neighbour"), findings().stream().map(Finding::id).toList());
    }

    @Test
    void withTheCountersOneRefillIsEnough() throws IOException {
        lab.tick(99, 3, 8, 80).tick(199, 3, 8, 80);
        group("/svc", "1", "", 1);
        findings();
        assertCauses("A", "2-20 cpu", "20-99 throttling", "99-100 neighbour", "100-110 cpu");
    }

    @Test
    void aFileOfALaterVersionIsLeftOutAndCounted() throws IOException {
        group("/svc", "1", "", 1);
        throttles.append("2,/svc,0,0,200000000\n2,,,0,200000000\n");
        findings();
        assertEquals(1, analysis.counters().get(Counter.UNREADABLE_CGROUP_LOGS));
        assertCauses("A", "2-20 cpu", "20-100 unclear_cpu_wait", "100-110 cpu");
    }

    @ParameterizedTest
    @CsvSource({
        "/docker/ID, container 0123456789ab",
        "/system.slice/docker-ID.scope, container 0123456789ab",
        "/machine.slice/libpod-ID.scope/container, container 0123456789ab",
        "/kubepods/burstable/pod11111111-2222-3333-4444-555555555555, pod 11111111-2222-3333-4444-555555555555",
        "/system.slice/podcast.service, the cgroup /system.slice/podcast.service"
    })
    void containersAndPodsAreKnownByTheirPaths(String path, String title) throws IOException {
        group(path.replace("ID", ID), "1", "", 1);
        assertEquals(
                "The kernel throttled " + title + ", which serves requests.",
                findings().get(1).summary());
    }
}
