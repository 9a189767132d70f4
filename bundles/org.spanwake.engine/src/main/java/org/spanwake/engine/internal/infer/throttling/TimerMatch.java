package org.spanwake.engine.internal.infer.throttling;

import com.carrotsearch.hppc.LongArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.store.Sorted;
/**
 * How well one timer explains the long CPU waits of some threads. A trial is a wait in which the timer fired, and a hit
 * is a trial that ended promptly after the last firing.
 *
 * @param prompt the longest time from a firing to the end of a wait that makes a hit
 * @param expectedHits the most hits to expect if the timer has nothing to do with the threads
 * @param provenHits the hits among the waits that an idle CPU proves to be throttling
 * @param controls how many waits had no firing in them, and so show what an ordinary wait is like
 */
record TimerMatch(
        PeriodTimer timer, long prompt, int trials, int hits, double expectedHits, int provenHits, int controls) {

    static TimerMatch of(PeriodTimer timer, long tick, List<LimitEvidence.LongWait> waits) {
        // The waits of several threads through one firing are one trial, for which the earliest stands.
        Map<Long, LimitEvidence.LongWait> byFiring = new HashMap<>();
        LongArrayList controls = new LongArrayList();
        for (LimitEvidence.LongWait wait : waits) {
            long firing = timer.lastBy(wait.to());
            if (firing > wait.from()) {
                byFiring.merge(firing, wait, (one, other) -> one.from() <= other.from() ? one : other);
            } else if (!wait.isProven()) {
                controls.add(wait.to() - wait.from());
            }
        }
        // A refill takes the CPU from nobody, so an ordinary wait follows it.
        long ordinary = Math.max(Math.max(tick, Thresholds.MIN_EVIDENCE_WAIT), Sorted.percentile(Sorted.copy(controls), 75));
        long prompt = Math.round(Thresholds.PROMPT_RESUME_FACTOR * ordinary);
        int trials = 0;
        int hits = 0;
        int provenHits = 0;
        double expectedHits = 0;
        for (Map.Entry<Long, LimitEvidence.LongWait> trial : byFiring.entrySet()) {
            LimitEvidence.LongWait wait = trial.getValue();
            boolean hit = wait.to() - trial.getKey() <= prompt;
            // Waits end at ticks, and an unrelated timer may keep step with those. That is worth one more tick.
            double chance = (double) (prompt + tick) / Math.min(wait.to() - wait.from(), timer.period());
            provenHits += hit && wait.isProven() ? 1 : 0;
            if (chance < 1) {
                trials++;
                hits += hit ? 1 : 0;
                expectedHits += chance;
            }
        }
        return new TimerMatch(timer, prompt, trials, hits, expectedHits, provenHits, controls.size());
    }

    /** Bounds the chance of so many hits for an unrelated timer, by Chernoff's bound. */
    double pValue() {
        // A profiler can keep step with threads that take turns. Then all waits are alike, and none is a control.
        if (hits <= expectedHits || (timer.perCpu() && 2 * controls < hits)) {
            return 1;
        }
        int misses = trials - hits;
        double ofMisses = misses == 0 ? 0 : misses * Math.log(misses / (trials - expectedHits));
        return Math.exp(-hits * Math.log(hits / expectedHits) - ofMisses);
    }

    /** Whether the timer may be the threads' own, although that need not be proven. */
    boolean isPlausible() {
        return 2 * hits >= trials && pValue() < Thresholds.PLAUSIBLE;
    }

    boolean isHit(long from, long to) {
        long firing = timer.lastBy(to);
        return firing > from && to - firing <= prompt;
    }
}
