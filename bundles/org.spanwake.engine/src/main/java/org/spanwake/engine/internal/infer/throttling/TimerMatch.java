package org.spanwake.engine.internal.infer.throttling;

import com.carrotsearch.hppc.LongArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.infer.throttling.LimitEvidence.LongWait;
import org.spanwake.engine.internal.store.Sorted;

/**
 * How well one timer explains the long CPU waits of some threads. A trial is a longer wait than usual in which the
 * timer fired, and a hit is a trial that ended promptly after the last firing.
 */
final class TimerMatch {
    final PeriodTimer timer;
    /** The hits among the waits that an idle CPU proves to be throttling. These need not be trials. */
    int provenHits;

    /** The longest time from a firing to the end of a wait that makes a hit. */
    private final long prompt;
    /** How many waits had no firing in them, and so show what an ordinary wait is like. */
    private final int controls;
    /** How many of all the waits ended promptly after a firing. */
    private final long following;

    private final int waits;
    private int trials;
    private int hits;
    /** The most hits to expect if the timer has nothing to do with the threads. */
    private double expectedHits;

    private TimerMatch(PeriodTimer timer, long prompt, int controls, List<LongWait> all) {
        this.timer = timer;
        this.prompt = prompt;
        this.controls = controls;
        waits = all.size();
        following = all.stream().filter(wait -> isHit(wait.from(), wait.to())).count();
    }

    static TimerMatch of(PeriodTimer timer, long tick, List<LongWait> waits) {
        // The waits of several threads through one firing are one trial, for which the earliest stands.
        Map<Long, LongWait> byFiring = new HashMap<>();
        LongArrayList controls = new LongArrayList();
        for (LongWait wait : waits) {
            long firing = timer.lastBy(wait.to());
            if (firing > wait.from()) {
                byFiring.merge(firing, wait, (one, other) -> one.from() <= other.from() ? one : other);
            } else if (!wait.isProven()) {
                controls.add(wait.to() - wait.from());
            }
        }
        // A refill takes the CPU from nobody. The threads get it at the next tick, or after an ordinary wait.
        long nextTick = Math.round(Thresholds.PROMPT_RESUME_FACTOR * Math.max(tick, Thresholds.MIN_EVIDENCE_WAIT));
        long ordinary = Math.round(Thresholds.PROMPT_RESUME_FACTOR * Sorted.percentile(Sorted.copy(controls), 75));
        TimerMatch early = new TimerMatch(timer, nextTick, controls.size(), waits);
        byFiring.values().forEach(wait -> early.add(wait, tick, ordinary));
        if (ordinary <= nextTick || early.isPlausible()) {
            return early;
        }
        TimerMatch late = new TimerMatch(timer, ordinary, controls.size(), waits);
        byFiring.values().forEach(wait -> late.add(wait, tick, ordinary));
        return late;
    }

    private void add(LongWait wait, long tick, long ordinary) {
        long length = wait.to() - wait.from();
        boolean hit = isHit(wait.from(), wait.to());
        provenHits += hit && wait.isProven() ? 1 : 0;
        // Waits end at ticks, and an unrelated timer may keep step with those. That is worth one more tick.
        double chance = (double) (prompt + tick) / Math.min(length, timer.period());
        if (chance < 1 && length > ordinary) {
            trials++;
            hits += hit ? 1 : 0;
            expectedHits += chance;
        }
    }

    boolean isHit(long from, long to) {
        long firing = timer.lastBy(to);
        return firing > from && to - firing <= prompt;
    }

    double excessHits() {
        return hits - expectedHits;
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
        return (2 * hits >= trials && pValue() < Thresholds.PLAUSIBLE) || isFollowed();
    }

    /** The only sign of a limit whose period is a few ticks, since its waits are too short to be trials. */
    private boolean isFollowed() {
        return !timer.perCpu()
                && prompt < Thresholds.MOST_BY_CHANCE * timer.period()
                && following >= Math.max(Thresholds.MIN_FOLLOWING_WAITS, Thresholds.NEARLY_ALL_WAITS * waits);
    }
}
