package org.spanwake.engine.internal.infer.throttling;

import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.LongObjectHashMap;
import com.carrotsearch.hppc.cursors.LongObjectCursor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.store.IntervalSet;
import org.spanwake.engine.internal.store.Sorted;

/** Decides from a process's {@link RunnableInterval}s whether it has a CPU limit, and which timer refills it. */
final class LimitEvidence {
    /** How far an interval extends before and after a timer's firing. */
    private record Extent(long before, long after) {}

    private final List<PeriodTimer> timers;
    /** By timer, how many passed-over intervals stopped idling promptly after it fired. */
    private final int[] idleVotes;
    /** By timer and time of firing, the extent of the earliest interval that contains the firing. */
    private final List<LongObjectHashMap<Extent>> extents = new ArrayList<>();

    // The intervals that were not passed over, and in which the CPU was busy.
    private final LongArrayList starts = new LongArrayList();
    private final LongArrayList lengths = new LongArrayList();
    /** The start and end of each passed-over interval, up to the end of its last idle time. */
    private final List<long[]> proven = new ArrayList<>();

    LimitEvidence(List<PeriodTimer> timers) {
        this.timers = timers;
        this.idleVotes = new int[timers.size()];
        timers.forEach(timer -> extents.add(new LongObjectHashMap<>()));
    }

    void add(RunnableInterval interval) {
        if (interval.passedOver) {
            proven.add(new long[] {interval.from, interval.lastIdleTo});

        } else if (!interval.isAllIdle() && !timers.isEmpty()) {
            starts.add(interval.from);
            lengths.add(interval.length());
        }
        if (interval.length() < Thresholds.MIN_EVIDENCE_WAIT && !interval.passedOver) {
            return;
        }
        int nearest = -1;
        long nearestFiring = Long.MIN_VALUE;
        for (int t = 0; t < timers.size(); t++) {
            long firing = timers.get(t).lastBy(interval.to);
            if (firing > interval.from) {
                Extent known = extents.get(t).get(firing);
                if (known == null || firing - interval.from > known.before) {
                    extents.get(t).put(firing, new Extent(firing - interval.from, interval.to - firing));
                }
            }
            long idleFiring = interval.passedOver ? timers.get(t).lastBy(interval.lastIdleTo) : Long.MIN_VALUE;
            if (idleFiring > nearestFiring && resumesAfter(timers.get(t), interval)) {
                nearest = t;
                nearestFiring = idleFiring;
            }
        }
        if (nearest >= 0) {
            idleVotes[nearest]++;
        }
    }

    /** Whether the CPU stopped idling promptly after a firing. */
    static boolean resumesAfter(PeriodTimer timer, RunnableInterval interval) {
        long firing = timer.lastBy(interval.lastIdleTo);
        return firing >= interval.lastIdleFrom
                && interval.lastIdleTo - firing <= timer.period() / Thresholds.PROMPT_RESUME_DIVISOR;
    }

    /** The times at which an idle CPU proves that the process was throttled. */
    IntervalSet provenThrottled() {
        IntervalSet throttled = new IntervalSet();
        proven.sort(Comparator.comparingLong(range -> range[0]));
        proven.forEach(range -> throttled.add(range[0], range[1]));
        return throttled;
    }

    /** The timer that refills the process's quota, or null if the evidence singles out none. */
    @Nullable
    PeriodTimer timer() {
        int voted = -1;
        for (int t = 0; t < timers.size(); t++) {
            voted = idleVotes[t] > (voted < 0 ? 0 : idleVotes[voted]) ? t : voted;
        }
        if (voted >= 0 && 2 * idleVotes[voted] >= proven.size()) {
            return timers.get(voted);
        }
        PeriodTimer best = null;
        double leastPValue = Thresholds.SIGNIFICANCE / Math.max(1, timers.size());
        for (int t = 0; t < timers.size(); t++) {
            double pValue = pValue(t);
            if (pValue < leastPValue) {
                leastPValue = pValue;
                best = timers.get(t);
            }
        }
        return best;
    }

    /** The probability that so many long intervals would end just after a timer fires, if it were unrelated. */
    private double pValue(int timer) {
        if (extents.get(timer).isEmpty()) {
            return 1;
        }
        long usualWait = p95CpuWait(timers.get(timer));
        int trials = 0;
        int hits = 0;
        for (LongObjectCursor<Extent> firing : extents.get(timer)) {
            long length = firing.value.before + firing.value.after;
            if (length > usualWait) {
                trials++;
                hits += firing.value.after <= Thresholds.LATE_IN_WAIT * length ? 1 : 0;
            }
        }
        return binomialTail(trials, hits);
    }

    /** Bounds the chance of at least so many hits by Chernoff's bound, which is exact when every trial is a hit. */
    private static double binomialTail(int trials, int hits) {
        double rate = (double) hits / Math.max(1, trials);
        if (rate <= Thresholds.LATE_IN_WAIT) {
            return 1;
        }
        double misses = rate == 1 ? 0 : (1 - rate) * Math.log((1 - rate) / (1 - Thresholds.LATE_IN_WAIT));
        return Math.exp(-trials * (rate * Math.log(rate / Thresholds.LATE_IN_WAIT) + misses));
    }

    /** The 95th percentile of the process's waits for a busy CPU, among those with no refill in them. */
    long p95CpuWait(PeriodTimer timer) {
        long[] unaffected = IntStream.range(0, lengths.size())
                .filter(i -> timer.nextAfter(starts.get(i)) > starts.get(i) + lengths.get(i))
                .mapToLong(lengths::get)
                .sorted()
                .toArray();
        return Math.max(Thresholds.MIN_EVIDENCE_WAIT, Sorted.percentile(unaffected, 95));
    }
}
