package org.spanwake.engine.internal.analysis.summary;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.LongIntHashMap;
import java.util.ArrayList;
import java.util.List;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Sorted;

/**
 * Ranks whole requests by duration within their operation, and puts each in a group for totalling. Each loop has a
 * method of its own, which the JIT compiles sooner.
 */
final class RequestRanking {
    // A request's group is its operation's number times BANDS, plus those of these bits that apply to it.
    static final int TYPICAL = 1;
    static final int SLOW = 2;
    static final int OUTLIER = 4;
    static final int BANDS = 8;

    private static final int SLOWEST = 5;

    /** One operation's requests from the fastest, and their durations. */
    record Ranked(IntColumn requests, LongColumn durations, LatencyBands bands) {}

    final List<Ranked> operations = new ArrayList<>();

    /** The slowest few requests of all, slowest first. */
    final List<Integer> slowest = new ArrayList<>();

    /** Each request's group, in the order in which the requests were given. */
    final int[] groups;

    private final int[] requests;

    RequestRanking(Spans spans, int[] requests) {
        this.requests = requests;
        this.groups = new int[requests.length];
        long[] nanos = new long[requests.length];
        for (int count : numberOperations(spans, nanos)) {
            operations.add(new Ranked(new IntColumn(), new LongColumn(), new LatencyBands(count)));
        }
        int[] fastestFirst = Sorted.places(nanos);
        rank(fastestFirst, nanos);
        for (int i = 1; i <= Math.min(SLOWEST, requests.length); i++) {
            slowest.add(requests[fastestFirst[requests.length - i]]);
        }
    }

    /** Fills in each request's operation and duration, and returns how many requests each operation has. */
    private int[] numberOperations(Spans spans, long[] nanos) {
        LongIntHashMap numbers = new LongIntHashMap();
        IntArrayList counts = new IntArrayList();
        for (int i = 0; i < requests.length; i++) {
            nanos[i] = spans.duration(requests[i]);
            long names = spans.namesId(requests[i]);
            groups[i] = numbers.getOrDefault(names, counts.size());
            if (groups[i] == counts.size()) {
                numbers.put(names, counts.size());
                counts.add(0);
            }
            counts.buffer[groups[i]]++;
        }
        return counts.toArray();
    }

    private void rank(int[] fastestFirst, long[] sortedNanos) {
        for (int place = 0; place < fastestFirst.length; place++) {
            int i = fastestFirst[place];
            Ranked operation = operations.get(groups[i]);
            LatencyBands bands = operation.bands();
            int rank = operation.requests().size();
            operation.requests().add(requests[i]);
            operation.durations().add(sortedNanos[place]);
            boolean outlier = rank > bands.typicalFrom()
                    && sortedNanos[place]
                            >= Operation.OUTLIER_RATIO * operation.durations().get(bands.typicalFrom());
            groups[i] = groups[i] * BANDS
                    + (outlier ? OUTLIER : 0)
                    + (bands.isTypical(rank) ? TYPICAL : 0)
                    + (bands.isSlow(rank) ? SLOW : 0);
        }
    }
}
