package org.spanwake.engine.internal.analysis.compare;

import com.carrotsearch.hppc.cursors.IntLongCursor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.PathTotals;

/**
 * Measures how each cause varies between an operation's requests. Of a large operation it walks the slowest requests,
 * which hold most of the variance, and an even sample of the others.
 */
public final class CauseSampler {
    private static final int SLOWEST = 500;
    private static final int OTHERS = 1500;

    /** A span's own time is left out if it is less than the operation's mean latency divided by this. */
    private static final int SMALL_SPAN_DIVISOR = 200;

    private final Analysis analysis;
    private final PathAggregator<PathTotals> aggregator;

    private CauseSampler(Analysis analysis) {
        this.analysis = analysis;
        this.aggregator = PathTotals.aggregatorWithOwnTimes(analysis.graph());
    }

    /** The profile of each of the summary's operations, in their order. */
    public static List<OperationProfile> of(Summary summary) {
        return summary.operations().stream()
                .map(new CauseSampler(summary.analysis())::profile)
                .toList();
    }

    private OperationProfile profile(Operation operation) {
        IntColumn fastestFirst = operation.requests();
        int count = fastestFirst.size();
        int others = Math.max(0, count - SLOWEST);
        int sampled = Math.min(others, OTHERS);
        Map<String, double[]> sums = new TreeMap<>();
        for (int i = 0; i < sampled; i++) {
            add(fastestFirst.get((int) ((i + 0.5) * others / sampled)), (double) others / sampled, sums);
        }
        for (int rank = others; rank < count; rank++) {
            add(fastestFirst.get(rank), 1, sums);
        }
        double squares = operation.durations().stream()
                .mapToDouble(nanos -> (double) nanos * nanos)
                .sum();
        MeanAndDeviation latency = MeanAndDeviation.of(count, operation.all().nanos(), squares);
        Map<String, MeanAndDeviation> causes = new TreeMap<>();
        sums.forEach((cause, sum) -> causes.put(cause, MeanAndDeviation.of(count, sum[0], sum[1])));
        causes.entrySet()
                .removeIf(cause -> cause.getKey().startsWith(OperationProfile.SPAN_PREFIX)
                        && cause.getValue().mean() < latency.mean() / SMALL_SPAN_DIVISOR);
        Map<String, Long> percentiles = Map.of(
                "p50", operation.percentile(50),
                "p95", operation.percentile(95),
                "p99", operation.percentile(99),
                "max", operation.percentile(100));
        return new OperationProfile(
                operation.service(), operation.name(), count, percentiles, latency, causes, false, true);
    }

    /** Adds a request that stands for {@code weight} requests to each cause's sum and sum of squares. */
    private void add(int request, double weight, Map<String, double[]> sums) {
        PathTotals totals = aggregator.sum(request);
        Map<String, Long> amounts = new HashMap<>();
        State.ALL.forEach(state -> amounts.put(Words.id(state), totals.in(state)));
        Wait.ALL.forEach(wait -> amounts.put(wait.key(), totals.in(wait)));
        Cause.ALL.forEach(cause -> amounts.put(cause.key(), totals.in(cause)));
        amounts.put(OperationProfile.OTHER_REQUEST, totals.blocked());
        amounts.put(OperationProfile.QUEUED_BEFORE, analysis.queued().get(request));
        for (IntLongCursor own : totals.ownTimes()) {
            // A child's own time is compared under its name, and not as a wait as well.
            amounts.merge(OperationProfile.SPAN_PREFIX + analysis.spans().label(own.key), own.value, Long::sum);
            amounts.merge(Wait.CHILD.key(), own.key == request ? 0 : -own.value, Long::sum);
        }
        amounts.values().removeIf(amount -> amount <= 0);
        amounts.forEach((cause, amount) -> {
            double[] sum = sums.computeIfAbsent(cause, unused -> new double[2]);
            sum[0] += weight * amount;
            sum[1] += weight * amount * amount;
        });
    }
}
