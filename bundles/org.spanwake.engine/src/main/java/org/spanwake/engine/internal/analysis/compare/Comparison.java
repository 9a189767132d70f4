package org.spanwake.engine.internal.analysis.compare;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.text.Words;

/** Compares two runs, operation by operation. */
public record Comparison(ComparedRun before, ComparedRun after, List<Pair> operations) {
    /** The least change that matters, in percent of the mean latency. Two runs on one machine differ by less. */
    public static final int DEFAULT_LEAST_PERCENT = 10;

    public static final int LEAST_REQUESTS = 5;
    public static final String LATENCY = "latency";

    /** Whether an operation could be compared. */
    public enum Status {
        COMPARED,
        TOO_FEW,
        ONLY_BEFORE,
        ONLY_AFTER
    }

    /**
     * One operation in the two runs.
     *
     * @param changes that of {@link #LATENCY}, then those of each {@link Cause}, then the others, each largest first;
     *     empty unless the operation was compared
     */
    public record Pair(
            String service,
            String operation,
            Status status,
            @Nullable OperationProfile before,
            @Nullable OperationProfile after,
            List<Change> changes) {
        public String label() {
            return service + " " + operation;
        }
    }

    public static Comparison of(ComparedRun before, ComparedRun after, double leastPercent) {
        Map<List<String>, OperationProfile> unmatched = new LinkedHashMap<>();
        before.operations().forEach(old -> unmatched.put(List.of(old.service(), old.operation()), old));
        List<Pair> pairs = new ArrayList<>();
        for (OperationProfile now : after.operations()) {
            OperationProfile old = unmatched.remove(List.of(now.service(), now.operation()));
            if (old != null && Math.min(old.count(), now.count()) >= LEAST_REQUESTS) {
                List<Change> changes = changes(old, now, leastPercent);
                pairs.add(new Pair(now.service(), now.operation(), Status.COMPARED, old, now, changes));
            } else {
                Status status = old == null ? Status.ONLY_AFTER : Status.TOO_FEW;
                pairs.add(new Pair(now.service(), now.operation(), status, old, now, List.of()));
            }
        }
        for (OperationProfile old : unmatched.values()) {
            pairs.add(new Pair(old.service(), old.operation(), Status.ONLY_BEFORE, old, null, List.of()));
        }
        return new Comparison(before, after, pairs);
    }

    private static List<Change> changes(OperationProfile old, OperationProfile now, double leastPercent) {
        long least = Math.round(Math.max(old.latency().mean(), now.latency().mean()) * leastPercent / 100);
        Set<String> causes = new TreeSet<>(old.causes().keySet());
        causes.addAll(now.causes().keySet());
        causes.removeIf(cause -> !old.knows(cause) || !now.knows(cause));
        List<Change> changes = new ArrayList<>();
        for (String cause : causes) {
            changes.add(Change.of(cause, old.timeIn(cause), old.count(), now.timeIn(cause), now.count(), least));
        }
        changes.sort(Comparator.comparing((Change change) -> !OperationProfile.isTyped(change.cause()))
                .thenComparingLong(change -> -Math.abs(change.difference())));
        changes.add(0, Change.of(LATENCY, old.latency(), old.count(), now.latency(), now.count(), least));
        return changes;
    }

    /** The warnings of each run, and one for each operation whose share of unknown time differs between them. */
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        for (ComparedRun run : List.of(before, after)) {
            run.warnings().forEach(warning -> warnings.add(run.label() + ": " + warning));
        }
        for (Pair pair : operations) {
            if (pair.before() != null
                    && pair.after() != null
                    && Math.abs(unknownShare(pair.before()) - unknownShare(pair.after()))
                            >= DEFAULT_LEAST_PERCENT / 100.0) {
                warnings.add(pair.label() + ": " + Words.percent(unknownShare(pair.before()))
                        + " of its time is unknown before and " + Words.percent(unknownShare(pair.after()))
                        + " after, so a cause may only seem to have changed");
            }
        }
        return warnings;
    }

    private static double unknownShare(OperationProfile profile) {
        return Words.share(
                profile.timeIn(Words.id(State.UNKNOWN)).mean(),
                profile.latency().mean());
    }
}
