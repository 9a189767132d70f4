package org.spanwake.engine.internal.findings;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.spanwake.engine.internal.summary.Summary;

/** Applies every rule. */
public final class Findings {
    private static final List<Rule> RULES = List.of(
            new CpuThrottling(),
            new NoisyNeighbour(),
            new CpuSaturation(),
            new LockContention(),
            new ConnectionPool(),
            new DependencyLock(),
            new PoolQueueing(),
            new ServerSaturation(),
            new DiskWait(),
            new SlowDependency(),
            new PacketLoss(),
            new GcPause(),
            new MemoryPressure(),
            new CpuBound(),
            new SlowSpan(),
            new LostEvents(),
            new UnknownTime(),
            new ClockSkew());

    private Findings() {}

    /** Ranked by the time lost, with those that are only for information last. */
    public static List<Finding> of(Summary summary) {
        return ranked(rules(summary));
    }

    public static boolean nothingStandsOut(List<Finding> findings) {
        return findings.stream().allMatch(finding -> finding.severity() == Finding.Severity.INFO);
    }

    static Stream<Finding> rules(Summary summary) {
        return RULES.stream().flatMap(rule -> rule.apply(summary));
    }

    static List<Finding> ranked(Stream<Finding> findings) {
        return findings.sorted(Comparator.comparing((Finding finding) -> finding.severity() == Finding.Severity.INFO)
                        .thenComparingLong(finding -> -finding.timeLost()))
                .toList();
    }
}
