package org.spanwake.engine.internal.infer.throttling;

import com.carrotsearch.hppc.LongArrayList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.store.IntervalSet;
import org.spanwake.engine.internal.store.Sorted;

/** Collects the {@link RunnableInterval}s of threads that share a limit, if they have one, and finds its timers. */
final class LimitEvidence {
    /** An interval that is long enough to be evidence. An idle CPU proves it throttled up to {@code provenTo}. */
    record LongWait(long from, long to, long provenTo) {
        boolean isProven() {
            return provenTo > from;
        }
    }

    /** How long the threads took to start on an idle CPU. */
    final LongArrayList wakeUps = new LongArrayList();

    private final List<LongWait> longWaits = new ArrayList<>();
    /** How many intervals on a busy CPU were too short to be evidence. */
    private int shortWaits;

    void add(RunnableInterval interval) {
        if (interval.passedOver) {
            longWaits.add(new LongWait(interval.from, interval.to, interval.lastIdleTo));
            return;
        }
        if (interval.isAllIdle()) {
            wakeUps.add(interval.length());
        }
        if (interval.length() >= Thresholds.MIN_EVIDENCE_WAIT) {
            longWaits.add(new LongWait(interval.from, interval.to, interval.from));
        } else if (!interval.isAllIdle()) {
            shortWaits++;
        }
    }

    /** The times at which an idle CPU proves that the threads were throttled. */
    IntervalSet provenThrottled() {
        IntervalSet throttled = new IntervalSet();
        longWaits.stream()
                .filter(LongWait::isProven)
                .sorted(Comparator.comparingLong(LongWait::from))
                .forEach(wait -> throttled.add(wait.from, wait.provenTo));
        return throttled;
    }

    /** Tests each timer against the waits. The best match comes first. */
    List<TimerMatch> match(Stream<PeriodTimer> timers, long tick) {
        return longWaits.isEmpty()
                ? List.of()
                : timers.map(timer -> TimerMatch.of(timer, tick, longWaits))
                        .sorted(Comparator.comparingDouble(match -> -match.excessHits()))
                        .toList();
    }

    /**
     * The timers that refill the threads' quotas. A cgroup within a limited one has two, and before Linux 6.4 all the
     * timers of one period fire together.
     *
     * @param knownThrottled whether the kernel's counters show throttling, so that only the timer is in question
     * @param knownTimers the addresses of the timers that an earlier window showed to refill them
     */
    List<PeriodTimer> refillTimers(List<TimerMatch> matches, boolean knownThrottled, Set<Long> knownTimers) {
        List<PeriodTimer> accepted = matches.stream()
                .filter(match -> match.pValue() < Thresholds.SIGNIFICANCE / matches.size()
                        || (match.provenHits > 0 && 2L * match.provenHits >= provenFirings(match.timer))
                        || ((knownThrottled || knownTimers.contains(match.timer.address())) && match.isPlausible()))
                .map(match -> match.timer)
                .toList();
        // A profiler's timer can keep step with the limit's, but has another callback.
        return accepted.stream()
                .filter(timer -> timer.callback() == accepted.get(0).callback())
                .toList();
    }

    private long provenFirings(PeriodTimer timer) {
        return longWaits.stream()
                .filter(LongWait::isProven)
                .mapToLong(wait -> timer.lastBy(wait.to))
                .distinct()
                .count();
    }

    /** The 95th percentile of the waits for a busy CPU, among those with no refill in them. */
    long p95CpuWait(List<PeriodTimer> timers) {
        LongStream unaffected = longWaits.stream()
                .filter(wait -> !wait.isProven() && PeriodTimer.lastBy(timers, wait.to) <= wait.from)
                .mapToLong(wait -> wait.to - wait.from);
        LongStream shorter = LongStream.generate(() -> 0).limit(shortWaits);
        long p95 = Sorted.percentile(
                LongStream.concat(shorter, unaffected).sorted().toArray(), 95);
        return Math.max(Thresholds.MIN_EVIDENCE_WAIT, p95);
    }
}
