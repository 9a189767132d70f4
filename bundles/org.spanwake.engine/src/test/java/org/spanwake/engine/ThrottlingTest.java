package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.path.Segment;

class ThrottlingTest extends Scenario {
    private static final int PERIODS = 20;
    private final Lab lab = new Lab().threads("a", "b").thread(9, 9, "hog");

    ThrottlingTest() {
        IntStream.range(1, 600).forEach(i -> lab.tick(4 * i + 0.25, 3, 7, 70));
    }

    private void refills() {
        IntStream.rangeClosed(1, PERIODS).forEach(i -> lab.tick(100 * i, 3, 8, 80));
    }

    private long total(State state) {
        return Math.round(segments("R").stream()
                        .filter(s -> s.state() == state)
                        .mapToLong(Segment::duration)
                        .sum()
                / 1e6);
    }

    @Test
    void aRunnableThreadWhoseCpuIdlesIsThrottledEvenWhileOthersFillIn() throws IOException {
        refills();
        lab.run(1, 0, 1)
                .start(2, 0, 1, "R")
                .run(20, 0, 9)
                .sleep(40, 0)
                .timerWakes(70, 0, 9)
                .run(70, 0, 9)
                .run(104, 0, Lab.SLEEPING, 1)
                .end(110, 0, 1);
        for (int i = 1; i < 4; i++) {
            lab.run(100 * i + 20, 0, 0).run(100 * i + 101, 0, 1);
        }
        analyze(lab);
        assertPath(
                "R",
                "2-20 running a for R",
                "20-100 throttled a for R",
                "100-104 preempted a for R",
                "104-110 running a for R");
        assertEquals("CPU limit, period 100 ms (inferred: runnable while its CPU idled)", detailAt("R", 30));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "timer_hrtimer_expire_exit"})
    void soIsAThreadWokenWhileItsGroupIs(String omitted) throws IOException {
        refills();
        lab.without(omitted)
                .run(1, 0, 1)
                .run(1, 1, 2)
                .start(2, 1, 1, "R")
                .sleep(10, 1)
                .run(20, 0, 0)
                .timerWakes(50, 1, 2);
        analyze(lab.run(101, 0, 1).run(101, 1, 2).end(110, 1, 1));
        assertEquals(51, total(State.THROTTLED));
    }

    @Test
    void aSlowWakeUpIsNotThrottlingEvenAcrossSomeGroupsRefill() throws IOException {
        refills();
        analyze(lab.run(1, 0, 1)
                .start(2, 0, 1, "R")
                .sleep(10, 0)
                .timerWakes(92, 0, 1)
                .run(101, 0, 1)
                .end(110, 0, 1));
        assertEquals(List.of(0L, 9L), List.of(total(State.THROTTLED), total(State.PREEMPTED)));
    }

    /** The thread loses its CPU to the hog for 80 ms of every {@code cycle}. */
    private void alternate(int cycles, int cycle) {
        lab.run(1, 0, 1).start(2, 0, 1, "R");
        IntStream.range(0, cycles).forEach(i -> lab.run(cycle * i + 22, 0, 9).run(cycle * i + 102, 0, 1));
        lab.end(cycle * cycles + 10, 0, 1);
    }

    @Test
    void onABusyCpuThePeriodTimerTells() throws IOException {
        refills();
        alternate(12, 100);
        analyze(lab);
        assertEquals(List.of(12 * 78L, 12 * 2L), List.of(total(State.THROTTLED), total(State.PREEMPTED)));
        assertEquals("CPU limit, period 100 ms (inferred: released by the period timer)", detailAt("R", 50));
    }

    @Test
    void anotherGroupsTimerThatIsOutOfStepDoesNot() throws IOException {
        refills();
        alternate(12, 137);
        analyze(lab);
        assertEquals(0, total(State.THROTTLED));
    }

    @ParameterizedTest
    @CsvSource({"2, ''", "12, timer_.*"})
    void withTooFewPeriodsOrNoTimersItCannotBeTold(int cycles, String omitted) throws IOException {
        refills();
        alternate(cycles, 100);
        analyze(lab.without(omitted));
        assertEquals("CPU 0 taken by hog (tid 9); the recording cannot tell this from throttling", detailAt("R", 50));
    }

    @Test
    void andThenNeitherIsBlamed() throws IOException {
        refills();
        alternate(2, 100);
        analyze(lab);
        assertEquals(
                List.of("unclear-cpu-wait"),
                Findings.of(Summarizer.summarize(analysis, Progress.NONE)).stream()
                        .map(Finding::id)
                        .toList());
    }

    @Test
    void withoutAPeriodTimerAHogIsPlainlyAHog() throws IOException {
        alternate(12, 100);
        analyze(lab);
        assertEquals("CPU 0 taken by hog (tid 9)", detailAt("R", 50));
    }

    private void throttleWithLog(int throttledPeriods) throws IOException {
        refills();
        lab.run(1, 0, 1).start(2, 0, 1, "R").run(20, 0, 0).run(101, 0, 1).end(110, 0, 1);
        Files.writeString(Files.createDirectories(folder.resolve("lab")).resolve("cgroups.csv"), """
        time_ns,cgroup,pids,quota_us,period_us,nr_periods,nr_throttled,throttled_us
        1700000000000000000,/svc,1 7,20000,100000,5,3,1000
        1700000002000000000,/svc,,,100000,25,%d,%d
        1700000003000000000,/svc""".formatted(
                        3 + throttledPeriods, 1000 + 80_000 * throttledPeriods));
        analyze(lab);
    }

    @Test
    void theKernelsCountersConfirmALimit() throws IOException {
        throttleWithLog(1);
        String explanation = Findings.of(Summarizer.summarize(analysis, Progress.NONE))
                .get(0)
                .explanation();
        assertTrue(
                explanation.contains("/svc, limited to 20% of a CPU, was throttled in 1 of 20 periods, for 80.0 ms"),
                explanation);
        assertTrue(explanation.contains("gone by 2023-11-14T22:13:22Z"), explanation);
    }

    @Test
    void theLogsOfSeveralChunksMakeOne() throws IOException {
        refills();
        lab.run(1, 0, 1).start(2, 0, 1, "R").run(20, 0, 0).run(101, 0, 1).end(110, 0, 1);
        for (int chunk = 0; chunk < 2; chunk++) {
            Path kernel = lab.write(folder.resolve("chunk-" + chunk)).resolve("lab/kernel");
            // Folders are one trace if they have one uuid.
            Files.writeString(
                    kernel.resolve("metadata"),
                    Files.readString(kernel.resolve("metadata"))
                            .replace("major = 1;", "major = 1; uuid = \"" + new UUID(1, 2) + "\";"));
            Files.writeString(kernel.resolveSibling("cgroups.csv"), """
                time_ns,cgroup,pids,quota_us,period_us,nr_periods,nr_throttled,throttled_us
                170000000%d000000000,/svc,1,20000,100000,%d0,%d,0
                170000000%d000000000,/svc,,20000,100000,%d0,%d,0
                """.formatted(
                            chunk, chunk, chunk, chunk + 1, chunk + 1, chunk + 1));
        }
        analyze();
        CgroupLog.Cpu cpu =
                analysis.tracedHosts().get(0).cgroups().groups().get(0).cpu();
        assertEquals(List.of(20L, 2L), List.of(cpu.periods(), cpu.throttledPeriods()));
    }

    @Test
    void andOverruleTheInference() throws IOException {
        throttleWithLog(0);
        assertEquals(0, total(State.THROTTLED));
    }
}
