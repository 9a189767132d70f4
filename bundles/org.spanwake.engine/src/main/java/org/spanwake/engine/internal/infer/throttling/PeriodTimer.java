package org.spanwake.engine.internal.infer.throttling;

import java.util.List;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Sorted;

/**
 * A candidate for the timer that refills a cgroup's CPU quota: one that fires periodically and wakes no thread.
 *
 * @param address it stays the same while the cgroup exists
 * @param callback the function that it calls, which is the same for all cgroups
 * @param perCpu whether its callback has exactly one timer on each CPU, as a profiler's has. On a small host, so may a
 *     few cgroups by chance
 */
record PeriodTimer(long address, long callback, long period, LongColumn firings, boolean perCpu) {
    /** The last firing of any of some timers at or before a time, or {@link Long#MIN_VALUE}. */
    static long lastBy(List<PeriodTimer> timers, long time) {
        long last = Long.MIN_VALUE;
        for (PeriodTimer timer : timers) {
            last = Math.max(last, timer.lastBy(time));
        }
        return last;
    }

    /** The last firing at or before a time, or {@link Long#MIN_VALUE}. */
    long lastBy(long time) {
        int index = Sorted.floor(firings, time);
        return index < 0 ? Long.MIN_VALUE : firings.get(index);
    }

    boolean hasPeriod(long nanos) {
        return Math.abs(period - nanos) <= Thresholds.PERIOD_TOLERANCE * nanos;
    }
}
