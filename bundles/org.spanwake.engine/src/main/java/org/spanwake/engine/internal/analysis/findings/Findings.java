package org.spanwake.engine.internal.analysis.findings;

import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;

/** Applies every {@link Rule} to a summary, and ranks the findings. */
public final class Findings {
    private static final List<Rule> RULES = List.of(
            new CpuThrottling(),
            new NoisyNeighbour(),
            new UnclearCpuWait(),
            new CpuSaturation(),
            new LockContention(),
            new ThreadWait(),
            new GilContention(),
            new ConnectionPool(),
            new DependencyLock(),
            new PoolQueueing(),
            new CarrierShortage(),
            new PinnedCarrier(),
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
            new MissingHeaders(),
            new ClockSkew());

    private Findings() {}

    /**
     * The finding on the time that the recording cannot explain, if there is much of that. Its advice is for {@code
     * check}.
     */
    static Optional<Finding> unknownTime(Summary summary) {
        return new UnknownTime()
                .apply(summary)
                .findFirst()
                .map(finding -> finding.withAdvice(UnknownTime.remedy(summary).strip()));
    }

    /** The findings by the time lost. An effect follows its cause, and those only for information come last. */
    public static List<Finding> of(Summary summary) {
        return ranked(summary, Stream.empty());
    }

    /** The same, with the patterns of I/O that cost the requests time. */
    public static List<Finding> of(Summary summary, IoFindings io) {
        return ranked(summary, io.costly());
    }

    public static boolean nothingStandsOut(List<Finding> findings) {
        return findings.stream().allMatch(finding -> finding.severity() == Finding.Severity.INFO);
    }

    private static List<Finding> ranked(Summary summary, Stream<Finding> ioFindings) {
        Stream<Finding> ofRules = RULES.stream().flatMap(rule -> rule.apply(summary));
        List<Finding> all = Stream.concat(ofRules, ioFindings).toList();
        Map<String, Finding> causes = new HashMap<>();
        all.stream()
                .filter(finding -> finding.severity() != Finding.Severity.INFO)
                .forEach(finding -> causes.putIfAbsent(finding.id(), finding));
        // The finding that caused one, unless that is only for information; or else that one itself.
        UnaryOperator<Finding> origin = finding -> causes.getOrDefault(finding.effectOf(), finding);
        Map<Finding, Long> lostWithEffects = new IdentityHashMap<>();
        all.forEach(finding -> lostWithEffects.merge(origin.apply(finding), finding.timeLost(), Long::sum));
        return all.stream()
                .sorted(Comparator.comparing((Finding finding) -> finding.severity() == Finding.Severity.INFO)
                        .thenComparingLong(finding -> -lostWithEffects.getOrDefault(origin.apply(finding), 0L))
                        .thenComparing(finding -> origin.apply(finding) != finding)
                        .thenComparingLong(finding -> -finding.timeLost()))
                .toList();
    }
}
