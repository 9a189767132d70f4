package org.spanwake.engine.internal.summary;

import java.io.Serializable;
import java.util.function.ToLongFunction;
import org.spanwake.engine.internal.column.IntColumn;
import org.spanwake.engine.internal.column.LongColumn;
import org.spanwake.engine.internal.column.Sorted;

/**
 * The whole requests of one service and name.
 *
 * @param requests their roots, from the fastest
 * @param durations in the same order
 * @param queuedBefore sorted, of the requests for which it is known
 * @param latenciesWithQueue sorted, of the same requests: from their arrival to their end
 * @param typical see {@link Bands}
 */
public record Operation(
        String service,
        String name,
        IntColumn requests,
        LongColumn durations,
        long[] queuedBefore,
        long[] latenciesWithQueue,
        Tally all,
        Tally typical,
        Tally slow,
        Tally outliers)
        implements Serializable {
    /**
     * An outlier takes at least this many times as long as the request that is a quarter of the way from the fastest.
     */
    static final int OUTLIER_RATIO = 2;

    /** Slow requests that take less than this many times as long as typical ones are no tail worth explaining. */
    private static final double TAIL_RATIO = 1.5;

    public long percentile(int percent) {
        return durations.isEmpty() ? 0 : durations.get(Sorted.rank(durations.size(), percent));
    }

    /** The least duration of the {@link #outliers}. */
    public long outlierThreshold() {
        return OUTLIER_RATIO * durations.get(new Bands(durations.size()).typicalFrom());
    }

    public String label() {
        return service + " " + name;
    }

    public boolean hasTail() {
        return slow.each(slow.nanos()) >= TAIL_RATIO * typical.each(typical.nanos());
    }

    /** How much more of something a slow request has than a typical one. */
    public long excess(ToLongFunction<Tally> amount) {
        return slow.each(amount.applyAsLong(slow)) - typical.each(amount.applyAsLong(typical));
    }
}
