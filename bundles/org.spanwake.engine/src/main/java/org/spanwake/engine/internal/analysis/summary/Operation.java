package org.spanwake.engine.internal.analysis.summary;

import java.util.List;
import java.util.function.ToLongFunction;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Row;
import org.spanwake.engine.internal.store.Sorted;

/**
 * The latency of the whole requests that have one service and name.
 *
 * @param requests their roots, from the fastest
 * @param durations their durations, in the same order
 * @param queuedBefore how long requests waited before their span began, where that is known; sorted
 * @param latenciesWithQueue the time of the same requests from their arrival to their end; sorted
 * @param typical the totals of the typical requests, as defined by {@link LatencyBands}
 */
public record Operation(
        String service,
        String name,
        IntColumn requests,
        LongColumn durations,
        long[] queuedBefore,
        long[] latenciesWithQueue,
        GroupTotals all,
        GroupTotals typical,
        GroupTotals slow,
        GroupTotals outliers) {
    /** An outlier takes at least this many times as long as the request at the first quartile. */
    static final int OUTLIER_RATIO = 2;

    /** Slow requests that take less than this many times as long as typical ones are no tail worth explaining. */
    private static final double TAIL_RATIO = 1.5;

    public long percentile(int percent) {
        return durations.isEmpty() ? 0 : durations.get(Sorted.rank(durations.size(), percent));
    }

    /** The least duration of the {@link #outliers}. */
    public long outlierThreshold() {
        return OUTLIER_RATIO * durations.get(new LatencyBands(durations.size()).typicalFrom());
    }

    public String label() {
        return service + " " + name;
    }

    /** Whether the slow requests are enough slower than the typical ones to need explaining. */
    public boolean hasTail() {
        return slow.mean() >= TAIL_RATIO * typical.mean();
    }

    /** How much more of something a slow request has than a typical one. */
    public long excess(ToLongFunction<GroupTotals> amount) {
        return slow.meanPerRequest(amount.applyAsLong(slow)) - typical.meanPerRequest(amount.applyAsLong(typical));
    }

    void save(Row row) {
        row.put("service", service).put("name", name).put("request", requests).put("duration", durations);
        row.put("queued_before", LongColumn.of(queuedBefore)).put("with_queue", LongColumn.of(latenciesWithQueue));
        row.putRows("group", List.of(all, typical, slow, outliers), GroupTotals::save);
    }

    static Operation load(Row row) {
        List<GroupTotals> groups = row.rows("group", GroupTotals::load);
        return new Operation(
                row.text("service"),
                row.text("name"),
                row.ints("request"),
                row.longs("duration"),
                row.longs("queued_before").stream().toArray(),
                row.longs("with_queue").stream().toArray(),
                groups.get(0),
                groups.get(1),
                groups.get(2),
                groups.get(3));
    }
}
