package org.spanwake.engine.internal.infer.throttling;

import java.util.List;
import java.util.Set;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.store.IntervalSet;

/**
 * What the kernel trace shows of the CPU limit of some threads, if they have one.
 *
 * @param isLimited whether anything shows that they were throttled
 * @param timers the timers that refill their quotas, the best supported first
 * @param suspects the timers that may do so, where none is proven to
 * @param p95CpuWait a length that few of their ordinary waits for a CPU exceed
 * @param proven the times at which an idle CPU proves that they were throttled
 */
record InferredLimit(
        boolean isLimited, List<PeriodTimer> timers, List<TimerMatch> suspects, long p95CpuWait, IntervalSet proven) {
    static final InferredLimit NONE = new InferredLimit(false, List.of(), List.of(), 0, new IntervalSet());

    /** Weighs the evidence, given the matches of the timers that may belong to the threads. */
    static InferredLimit of(
            LimitEvidence evidence, List<TimerMatch> matches, boolean knownThrottled, Set<Long> knownTimers) {
        List<PeriodTimer> timers = evidence.refillTimers(matches, knownThrottled, knownTimers);
        IntervalSet proven = evidence.provenThrottled();
        if (knownThrottled || !timers.isEmpty() || !proven.isEmpty()) {
            return new InferredLimit(true, timers, List.of(), evidence.p95CpuWait(timers), proven);
        }
        return new InferredLimit(
                false, timers, matches.stream().filter(TimerMatch::isPlausible).toList(), 0, proven);
    }

    /**
     * The end of an interval's throttled part, or its start if it has none. A group cannot use up its quota on a CPU
     * that it does not have, so throttling can begin only where the interval does.
     *
     * @param slowWakeUp a time that nearly no wake-up of an idle CPU exceeds, unless the thread is throttled
     */
    long throttledUntil(RunnableInterval interval, long slowWakeUp) {
        if (!isLimited) {
            return interval.from;
        }
        long refill = PeriodTimer.lastBy(timers, interval.to);
        if (interval.passedOver) {
            return Math.max(interval.lastIdleTo, refill);
        }
        boolean beginsProven = proven.overlaps(interval.from, interval.from + 1);
        if (interval.idleUntil - interval.from > slowWakeUp && (beginsProven || refill > interval.from)) {
            // Woken while its group was throttled: the idle CPU is not even interrupted for it.
            return Math.max(interval.idleUntil, refill);
        }
        if (refill <= interval.from || interval.isAllIdle()) {
            return interval.from;
        }
        boolean longer = refill - interval.from > p95CpuWait && refill - interval.from > interval.to - refill;
        return longer || (beginsProven && proven.overlaps(refill - 1, refill)) ? refill : interval.from;
    }

    /** Whether short waits too must be looked at. */
    boolean isPossible() {
        return isLimited || !suspects.isEmpty();
    }

    /** The end of the part of an interval, from a time on, that may have been throttled but is not shown to be. */
    long inDoubtUntil(RunnableInterval interval, long from) {
        if (isLimited && timers.isEmpty()) {
            return interval.to - from >= Thresholds.LONG_PREEMPTION ? interval.to : from;
        }
        long refill = PeriodTimer.lastBy(timers, interval.to);
        for (TimerMatch suspect : suspects) {
            refill = suspect.isHit(from, interval.to) ? Math.max(refill, suspect.timer.lastBy(interval.to)) : refill;
        }
        return Math.max(from, refill);
    }
}
