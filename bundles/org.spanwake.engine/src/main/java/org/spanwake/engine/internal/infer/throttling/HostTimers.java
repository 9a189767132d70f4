package org.spanwake.engine.internal.infer.throttling;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.Timers;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Sorts the timers of a host that wake no thread into the scheduler's ticks and the candidates for period timers.
 *
 * @param tick the longest interval of a timer that may be the scheduler's tick, or 0 if there is none
 */
record HostTimers(long tick, List<PeriodTimer> candidates) {
    static HostTimers of(KernelHistory kernel) {
        Map<Long, List<Timers.Timer>> byCallback = kernel.evidence().timers().silent().stream()
                .filter(timer -> timer.firings().size() > 1)
                .collect(Collectors.groupingBy(Timers.Timer::function, LinkedHashMap::new, Collectors.toList()));
        int mostFirings = byCallback.values().stream()
                .mapToInt(timers -> busiest(timers).firings().size())
                .max()
                .orElse(0);
        int[] busyCpus = IntStream.range(0, kernel.cpus().size())
                .filter(cpu -> isBusyForLong(kernel.occupants(cpu)))
                .toArray();
        long tick = 0;
        List<PeriodTimer> candidates = new ArrayList<>();
        for (List<Timers.Timer> timers : byCallback.values()) {
            BitSet ownCpus = ownCpus(timers);
            boolean perCpu = ownCpus.cardinality() == kernel.cpus().size();
            boolean onBusyCpus =
                    ownCpus.cardinality() > 1 && IntStream.of(busyCpus).allMatch(ownCpus::get);
            LongColumn busiest = busiest(timers).firings();
            long interval = Sorted.percentile(intervals(busiest), 25);
            // Besides the tick, this is the timer that ends time slices from Linux 7.1, and a fast profiler's.
            if (interval <= Thresholds.MAX_TICK && (perCpu || onBusyCpus || busiest.size() == mostFirings)) {
                tick = Math.max(tick, interval);
                continue;
            }
            for (Timers.Timer timer : timers) {
                long period = period(intervals(timer.firings()));
                if (period >= Thresholds.MIN_PERIOD && period <= Thresholds.MAX_PERIOD) {
                    candidates.add(new PeriodTimer(timer.address(), timer.function(), period, timer.firings(), perCpu));
                }
            }
        }
        return new HostTimers(tick, candidates);
    }

    /**
     * The addresses of some timers if all are candidates, or else none. A limit that is lifted takes its timer along,
     * while those that only fired in step with it go on.
     */
    Set<Long> ifAllFire(Set<Long> addresses) {
        boolean allFire = addresses.stream()
                .allMatch(address -> candidates.stream().anyMatch(timer -> timer.address() == address));
        return allFire ? addresses : Set.of();
    }

    private static Timers.Timer busiest(List<Timers.Timer> timers) {
        return Collections.max(
                timers, Comparator.comparingInt(timer -> timer.firings().size()));
    }

    /** The CPUs of some timers, if each stays on a CPU of its own. Otherwise it is empty. */
    private static BitSet ownCpus(List<Timers.Timer> timers) {
        BitSet cpus = new BitSet();
        timers.forEach(timer -> cpus.or(timer.cpus()));
        boolean pinned = timers.stream().allMatch(timer -> timer.cpus().cardinality() == 1);
        return pinned && cpus.cardinality() == timers.size() ? cpus : new BitSet();
    }

    /** Whether a CPU ran threads for so long that it must have had ticks. */
    private static boolean isBusyForLong(Timeline occupants) {
        long busy = 0;
        for (int entry = 1; entry < occupants.last() && busy < Thresholds.BUSY_CPU; entry++) {
            busy += occupants.first(entry) >= 0 ? occupants.end(entry) - occupants.start(entry) : 0;
        }
        return busy >= Thresholds.BUSY_CPU;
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
}
