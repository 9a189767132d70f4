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

/** What the shutouts of one process say about a limit on it. */
final class LimitEvidence {

    private final List<PeriodTimer> timers;
    private final int[] idleVotes;
    /** For each timer and firing: how long the longest shutout that held it began before it and ended after it. */
    private final List<LongObjectHashMap<long[]>> around = new ArrayList<>();

    private final LongArrayList lengths = new LongArrayList();
    private final LongArrayList starts = new LongArrayList();
    private final List<long[]> proven = new ArrayList<>();
    private int endedIdle;

    LimitEvidence(List<PeriodTimer> timers) {
        this.timers = timers;
        this.idleVotes = new int[timers.size()];
        timers.forEach(timer -> around.add(new LongObjectHashMap<>()));
    }

    void add(RunnableInterval shutout) {
        if (shutout.passedOver) {
            proven.add(new long[] {shutout.from, shutout.lastIdleTo});
            endedIdle++;
        } else if (!shutout.isAllIdle() && !timers.isEmpty()) {
            starts.add(shutout.from);
            lengths.add(shutout.length());
        }
        if (shutout.length() < Thresholds.MIN_TELLING_WAIT && !shutout.passedOver) {
            return;
        }
        int nearest = -1;
        for (int t = 0; t < timers.size(); t++) {
            long firing = timers.get(t).lastBy(shutout.to);
            if (firing > shutout.from) {
                long[] known = around.get(t).get(firing);
                if (known == null || firing - shutout.from > known[0]) {
                    around.get(t).put(firing, new long[] {firing - shutout.from, shutout.to - firing});
                }
            }
            if (shutout.passedOver
                    && releases(timers.get(t), shutout)
                    && (nearest < 0
                            || timers.get(t).lastBy(shutout.lastIdleTo)
                                    > timers.get(nearest).lastBy(shutout.lastIdleTo))) {
                nearest = t;
            }
        }
        if (nearest >= 0) {
            idleVotes[nearest]++;
        }
    }

    /** Whether the CPU stopped idling promptly after a firing. */
    static boolean releases(PeriodTimer timer, RunnableInterval shutout) {
        long firing = timer.lastBy(shutout.lastIdleTo);
        return firing >= shutout.lastIdleFrom
                && shutout.lastIdleTo - firing <= timer.period() / Thresholds.PROMPT_PARTS;
    }

    /** The stretches in which an idle CPU proves that the process was throttled. */
    IntervalSet provenStretches() {
        IntervalSet stretches = new IntervalSet();
        proven.sort(Comparator.comparingLong(stretch -> stretch[0]));
        proven.forEach(stretch -> stretches.add(stretch[0], stretch[1]));
        return stretches;
    }

    /** The timer that ends the process's shutouts, or null if none does beyond doubt. */
    @Nullable
    PeriodTimer timer() {
        int voted = -1;
        for (int t = 0; t < timers.size(); t++) {
            voted = idleVotes[t] > (voted < 0 ? 0 : idleVotes[voted]) ? t : voted;
        }
        if (voted >= 0 && 2 * idleVotes[voted] >= endedIdle) {
            return timers.get(voted);
        }
        PeriodTimer best = null;
        double leastChance = Thresholds.SIGNIFICANCE / Math.max(1, timers.size());
        for (int t = 0; t < timers.size(); t++) {
            double chance = chance(t);
            if (chance < leastChance) {
                leastChance = chance;
                best = timers.get(t);
            }
        }
        return best;
    }

    /** The probability that so many long shutouts would end just after the timer, were it unrelated to them. */
    private double chance(int timer) {
        if (around.get(timer).isEmpty()) {
            return 1;
        }
        long ordinary = p95CpuWait(timers.get(timer));
        int trials = 0;
        int hits = 0;
        for (LongObjectCursor<long[]> firing : around.get(timer)) {
            long length = firing.value[0] + firing.value[1];
            if (length > ordinary) {
                trials++;
                hits += firing.value[1] <= Thresholds.LATE_IN_WAIT * length ? 1 : 0;
            }
        }
        return binomialTail(trials, hits);
    }

    /** Chernoff's bound, which is exact when every trial is a hit. */
    private static double binomialTail(int trials, int hits) {
        double rate = (double) hits / Math.max(1, trials);
        if (rate <= Thresholds.LATE_IN_WAIT) {
            return 1;
        }
        double misses = rate == 1 ? 0 : (1 - rate) * Math.log((1 - rate) / (1 - Thresholds.LATE_IN_WAIT));
        return Math.exp(-trials * (rate * Math.log(rate / Thresholds.LATE_IN_WAIT) + misses));
    }

    /** How long the process waits for a busy CPU, at the worst, when no refill comes in between. */
    long p95CpuWait(PeriodTimer timer) {
        long[] unaffected = IntStream.range(0, lengths.size())
                .filter(i -> timer.nextAfter(starts.get(i)) > starts.get(i) + lengths.get(i))
                .mapToLong(lengths::get)
                .sorted()
                .toArray();
        return Math.max(Thresholds.MIN_TELLING_WAIT, Sorted.percentile(unaffected, 95));
    }
}
