package org.spanwake.core;

import com.carrotsearch.hppc.IntLongHashMap;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.path.Cause;

/** The totals of some requests' paths. */
public final class Sums {
    private final int count;
    private final long[] byCause = new long[Cause.ALL.size()];
    private final IntLongHashMap byLane = new IntLongHashMap();
    private final IntLongHashMap byBlocker = new IntLongHashMap();

    public Sums(List<RequestSegment> requests) {
        count = requests.size();
        for (RequestSegment request : requests) {
            for (Cause cause : Cause.ALL) {
                byCause[cause.ordinal()] += request.in(cause);
            }
            request.addTo(byLane, byBlocker);
        }
    }

    /** Of the requests whose rank from the fastest is wanted. */
    public static Sums of(List<RequestSegment> slowestFirst, IntPredicate ranks) {
        int last = slowestFirst.size() - 1;
        return new Sums(IntStream.rangeClosed(0, last)
                .filter(ranks)
                .mapToObj(rank -> slowestFirst.get(last - rank))
                .toList());
    }

    /** A total as the mean for one request. */
    public long each(long total) {
        return count == 0 ? 0 : total / count;
    }

    public long in(Cause cause) {
        return byCause[cause.ordinal()];
    }

    public IntLongHashMap byLane() {
        return byLane;
    }

    public IntLongHashMap byBlocker() {
        return byBlocker;
    }
}
