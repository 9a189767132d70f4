package org.spanwake.engine.internal.analysis.summary;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.LongIntHashMap;
import java.util.ArrayList;
import java.util.List;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Sorted;

/** Some whole requests by operation and duration. Each loop has a method of its own, which the JVM compiles sooner. */
final class RequestRanking {
    // A request's group is its operation's number times BANDS, and these bits.
    static final int TYPICAL = 1;
    static final int SLOW = 2;
    static final int OUTLIER = 4;
    static final int BANDS = 8;

    private static final int SLOWEST = 5;

    /** For each operation, its requests from the fastest, and their durations. */
    final List<IntColumn> ranked = new ArrayList<>();

    final List<LongColumn> durations = new ArrayList<>();
    final List<Integer> slowest = new ArrayList<>();

    /** In the order of the requests. */
    final int[] groups;

    private final int[] requests;
    private final List<LatencyBands> bands = new ArrayList<>();

    RequestRanking(Spans spans, int[] requests) {
        this.requests = requests;
        this.groups = new int[requests.length];
        long[] nanos = new long[requests.length];
        for (int count : number(spans, nanos)) {
            bands.add(new LatencyBands(count));
            ranked.add(new IntColumn());
            durations.add(new LongColumn());
        }
        int[] fastestFirst = Sorted.places(nanos);
        rank(fastestFirst, nanos);
        for (int i = 1; i <= Math.min(SLOWEST, requests.length); i++) {
            slowest.add(requests[fastestFirst[requests.length - i]]);
        }
    }

    /** Notes each request's operation and duration, and returns how many each operation has. */
    private int[] number(Spans spans, long[] nanos) {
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
            int operation = groups[i];
            int rank = ranked.get(operation).size();
            LatencyBands own = bands.get(operation);
            ranked.get(operation).add(requests[i]);
            durations.get(operation).add(sortedNanos[place]);
            boolean outlier = rank > own.typicalFrom()
                    && sortedNanos[place]
                            >= Operation.OUTLIER_RATIO
                                    * durations.get(operation).get(own.typicalFrom());
            groups[i] = operation * BANDS
                    + (outlier ? OUTLIER : 0)
                    + (own.isTypical(rank) ? TYPICAL : 0)
                    + (own.isSlow(rank) ? SLOW : 0);
        }
    }
}
