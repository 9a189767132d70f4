package org.spanwake.engine.internal.compare;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.column.IntColumn;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.kernel.Unknown;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.summary.Operation;
import org.spanwake.engine.internal.summary.Summary;
import org.spanwake.engine.internal.summary.Tally;
import org.spanwake.engine.internal.sync.Spans;

/**
 * Measures how each cause varies between an operation's requests. Of a large operation it walks the slowest requests,
 * which hold most of the variance, and an even sample of the others.
 */
public final class Profiler {
    private static final int SLOWEST = 500;
    private static final int OTHERS = 1500;

    /** A span's own time is kept from this part of the operation's. */
    private static final int LEAST_PART = 200;

    private final Analysis analysis;
    private final PathWalker piece;

    private Profiler(Analysis analysis) {
        this.analysis = analysis;
        this.piece = new PathWalker(analysis.graph());
    }

    /** In the order of the summary's operations. */
    public static List<Profile> of(Summary summary) {
        return summary.operations().stream()
                .map(new Profiler(summary.analysis())::profile)
                .toList();
    }

    private Profile profile(Operation operation) {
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
        Tally all = operation.all();
        Spread latency = Spread.of(
                count,
                all.nanos(),
                operation.durations().stream()
                        .mapToDouble(nanos -> (double) nanos * nanos)
                        .sum());
        Map<String, Spread> causes = new TreeMap<>();
        sums.forEach((cause, sum) -> causes.put(cause, Spread.of(count, sum[0], sum[1])));
        causes.entrySet()
                .removeIf(cause -> cause.getKey().startsWith(Profile.SPAN_PREFIX)
                        && cause.getValue().mean() < latency.mean() / LEAST_PART);
        return new Profile(
                operation.service(),
                operation.name(),
                count,
                Map.of(
                        "p50", operation.percentile(50),
                        "p95", operation.percentile(95),
                        "p99", operation.percentile(99),
                        "max", operation.percentile(100)),
                latency,
                causes,
                false,
                true);
    }

    private void add(int request, double weight, Map<String, double[]> sums) {
        Spans spans = analysis.spans();
        long[] nanos = new long[Profile.CAUSES.size()];
        int firstTyped = nanos.length - Cause.ALL.size();
        Map<String, Long> amounts = new HashMap<>();
        for (piece.walk(request); piece.next(); ) {
            Link wait = piece.firstWait();
            if (piece.state() == State.UNKNOWN && piece.whyUnknown() == Unknown.INFERRED) {
                String span = spans.service(piece.owner()) + " " + spans.operation(piece.owner());
                amounts.merge(Profile.SPAN_PREFIX + span, piece.duration(), Long::sum);
            } else if (wait != null) {
                nanos[Profile.BASIC_CAUSES.size() + wait.kind().ordinal()] += piece.duration();
            }
            nanos[piece.state().ordinal()] += piece.duration();
            nanos[firstTyped + piece.cause().ordinal()] += piece.duration();
            nanos[State.ALL.size()] += piece.isBlockedByRequest() ? piece.duration() : 0;
        }
        nanos[firstTyped - 1] = analysis.arrivals().queuedBefore(request);
        for (int i = 0; i < nanos.length; i++) {
            if (nanos[i] > 0) {
                amounts.put(Profile.CAUSES.get(i), nanos[i]);
            }
        }
        amounts.forEach((cause, amount) -> {
            double[] sum = sums.computeIfAbsent(cause, unused -> new double[2]);
            sum[0] += weight * amount;
            sum[1] += weight * amount * amount;
        });
    }
}
