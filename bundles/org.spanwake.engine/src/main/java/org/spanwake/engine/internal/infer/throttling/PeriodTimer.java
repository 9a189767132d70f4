package org.spanwake.engine.internal.infer.throttling;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.kernel.Timers;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Sorted;

/** A candidate for the timer that refills a cgroup's CPU quota: one that fires periodically and wakes no thread. */
record PeriodTimer(long period, LongColumn firings) {
    static List<PeriodTimer> candidates(Timers timers) {
        List<Timers.Timer> silent = timers.silent().stream()
                .filter(timer -> timer.firings().size() > 1)
                .toList();
        // Exclude the scheduler's tick, which fires most often: it too is periodic and silent, and ends preemptions.
        Optional<Long> tick = silent.stream()
                .max(Comparator.comparingInt(timer -> timer.firings().size()))
                .filter(timer -> Sorted.percentile(intervals(timer.firings()), 25) <= Thresholds.MAX_TICK)
                .map(Timers.Timer::function);
        List<PeriodTimer> found = new ArrayList<>();
        for (Timers.Timer timer : silent) {
            long period = tick.equals(Optional.of(timer.function())) ? 0 : period(intervals(timer.firings()));
            if (period >= Thresholds.MIN_PERIOD && period <= Thresholds.MAX_PERIOD) {
                found.add(new PeriodTimer(period, timer.firings()));
            }
        }
        return found;
    }

    private static long[] intervals(LongColumn firings) {
        return IntStream.range(1, firings.size())
                .mapToLong(i -> firings.get(i) - firings.get(i - 1))
                .sorted()
                .toArray();
    }

    /** The period, or 0 if there is none. The timer pauses while its cgroup is idle, so intervals may be multiples. */
    private static long period(long[] intervals) {
        double rough = Math.max(1, Sorted.percentile(intervals, 25));
        long nanos = 0;
        long periods = 0;
        int onGrid = 0;
        for (long interval : intervals) {
            long multiple = Math.round(interval / rough);
            if (multiple > 0 && Math.abs(interval / rough - multiple) <= Thresholds.MAX_JITTER) {
                nanos += interval;
                periods += multiple;
                onGrid++;
            }
        }
        return onGrid >= Thresholds.MIN_ON_GRID * intervals.length && periods > 0 ? nanos / periods : 0;
    }

    /** The last firing at or before a time, or {@link Long#MIN_VALUE}. */
    long lastBy(long time) {
        int index = Sorted.floor(firings, time);
        return index < 0 ? Long.MIN_VALUE : firings.get(index);
    }

    /** The first firing after a time, or {@link Long#MAX_VALUE}. */
    long nextAfter(long time) {
        int index = Sorted.floor(firings, time) + 1;
        return index < firings.size() ? firings.get(index) : Long.MAX_VALUE;
    }
}
