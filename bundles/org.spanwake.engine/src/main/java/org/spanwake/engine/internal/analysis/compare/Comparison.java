package org.spanwake.engine.internal.analysis.compare;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.text.Words;

/** Two sides, operation by operation. */
public record Comparison(ComparedRun before, ComparedRun after, List<Pair> operations) {
    /** Of the mean latency. A smaller change is within what two runs on one machine differ by. */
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
     * One operation.
     *
     * @param changes that of {@link #LATENCY} then the typed causes and then the others, each largest first; none
     * unless it was compared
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
            boolean enough = old != null && Math.min(old.count(), now.count()) >= LEAST_REQUESTS;
            pairs.add(new Pair(
                    now.service(),
                    now.operation(),
                    enough ? Status.COMPARED : old == null ? Status.ONLY_AFTER : Status.TOO_FEW,
                    old,
                    now,
                    old != null && enough ? changes(old, now, leastPercent) : List.of()));
        }
        unmatched
                .values()
                .forEach(old ->
                        pairs.add(new Pair(old.service(), old.operation(), Status.ONLY_BEFORE, old, null, List.of())));
        return new Comparison(before, after, pairs);
    }

    private static List<Change> changes(OperationProfile old, OperationProfile now, double leastPercent) {
        long least = Math.round(Math.max(old.latency().mean(), now.latency().mean()) * leastPercent / 100);
        Set<String> causes = new TreeSet<>(old.causes().keySet());
        causes.addAll(now.causes().keySet());
        causes.removeIf(cause -> !old.states(cause) || !now.states(cause));
        return Stream.concat(
                        Stream.of(Change.of(LATENCY, old.latency(), old.count(), now.latency(), now.count(), least)),
                        causes.stream()
                                .map(cause -> Change.of(
                                        cause,
                                        old.causes().getOrDefault(cause, MeanAndDeviation.NONE),
                                        old.count(),
                                        now.causes().getOrDefault(cause, MeanAndDeviation.NONE),
                                        now.count(),
                                        least))
                                .sorted(Comparator.comparing(
                                                (Change change) -> !OperationProfile.isTyped(change.cause()))
                                        .thenComparingLong(change -> -Math.abs(change.difference()))))
                .toList();
    }

    /** Each side's own, and where the two do not explain their time equally well. */
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        for (ComparedRun side : List.of(before, after)) {
            side.warnings().forEach(warning -> warnings.add(side.label() + ": " + warning));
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
                profile.causes()
                        .getOrDefault(Words.id(State.UNKNOWN), MeanAndDeviation.NONE)
                        .mean(),
                profile.latency().mean());
    }
}
