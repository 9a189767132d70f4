package org.spanwake.cli.watch;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.store.Sorted;

/** Remembers the recent windows, to tell which requests of the next one are slow and which findings are new. */
final class Baseline {
    private static final int WINDOWS = 30;
    private static final int LEAST_WINDOWS = 3;
    private static final int SLOW_FACTOR = 2;

    /** @param slowest the duration of each operation's slowest request, by its label */
    private record Past(Map<String, Long> slowest, Set<String> warnings) {}

    private final @Nullable Duration threshold;
    private final Deque<Past> recent = new ArrayDeque<>();

    /** With no threshold, a request is slow if it takes twice as long as its operation's slowest usually does. */
    Baseline(@Nullable Duration threshold) {
        this.threshold = threshold;
    }

    /** Slowest first. */
    List<Integer> slowRequests(Summary summary) {
        List<Integer> slow = new ArrayList<>();
        for (Operation operation : summary.operations()) {
            long limit = threshold != null ? threshold.toNanos() : learntLimit(operation.label());
            for (int rank = operation.durations().size() - 1;
                    rank >= 0 && operation.durations().get(rank) > limit;
                    rank--) {
                slow.add(operation.requests().get(rank));
            }
        }
        slow.sort(
                Comparator.comparingLong(request -> -summary.analysis().spans().duration(request)));
        return slow;
    }

    private long learntLimit(String operation) {
        long[] slowest = recent.stream()
                .flatMap(past -> Stream.ofNullable(past.slowest.get(operation)))
                .mapToLong(Long::longValue)
                .sorted()
                .toArray();
        return slowest.length < LEAST_WINDOWS ? Long.MAX_VALUE : SLOW_FACTOR * Sorted.percentile(slowest, 50);
    }

    Set<String> newFindings(List<Finding> findings) {
        Set<String> fresh = warnings(findings);
        recent.forEach(past -> fresh.removeAll(past.warnings));
        return fresh;
    }

    private static Set<String> warnings(List<Finding> findings) {
        return findings.stream()
                .filter(finding -> finding.severity() != Finding.Severity.INFO)
                .map(Finding::id)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    void add(Summary summary, List<Finding> findings) {
        Map<String, Long> slowest = summary.operations().stream()
                .collect(Collectors.toMap(Operation::label, operation -> operation.percentile(100), Math::max));
        recent.add(new Past(slowest, warnings(findings)));
        if (recent.size() > WINDOWS) {
            recent.remove();
        }
    }
}
