package org.spanwake.engine.internal.infer.throttling;

import com.carrotsearch.hppc.LongArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.CpuLimit;
import org.spanwake.engine.internal.graph.CpuWait;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.store.IntervalSet;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

/** Finds the limited processes of a host, and splits each wait for a CPU into its throttled and preempted parts. */
public final class ThrottlingClassifier {
    /** Receives the start of each part of a wait, in order of time. A part lasts until the next starts. */
    @FunctionalInterface
    public interface PartSink {
        void from(long time, int cpu, CpuWait verdict);
    }

    /** A process's limit and the evidence for it: see {@link LimitEvidence}. */
    private record LimitedProcess(CpuLimit limit, @Nullable PeriodTimer timer, long p95CpuWait, IntervalSet proven) {}

    private final KernelHistory kernel;
    private final CgroupLog cgroups;
    private final List<PeriodTimer> timers;
    private final Map<KernelProcess, LimitedProcess> limited = new IdentityHashMap<>();

    /** A time that nearly no wake-up of an idle CPU exceeds on this host, among processes with no limit. */
    private final long slowWakeUp;

    public ThrottlingClassifier(KernelHistory kernel, CgroupLog cgroups) {
        this.cgroups = cgroups;
        this.kernel = kernel;
        this.timers = PeriodTimer.candidates(kernel.evidence().timers());
        Map<KernelProcess, List<KernelThread>> processes = kernel.threads().stream()
                .collect(Collectors.groupingBy(KernelThread::process, IdentityHashMap::new, Collectors.toList()));
        LongArrayList wakeUps = new LongArrayList();
        processes.forEach((process, threads) -> examine(process, threads, wakeUps));
        long upperQuartile = Sorted.percentile(Sorted.copy(wakeUps), 75);
        slowWakeUp = Math.max(Thresholds.MIN_EVIDENCE_WAIT, Thresholds.SLOW_WAKE_UP_FACTOR * upperQuartile);
    }

    private void examine(KernelProcess process, List<KernelThread> threads, LongArrayList wakeUps) {
        RunnableInterval interval = new RunnableInterval();
        LimitEvidence evidence = new LimitEvidence(timers);
        LongArrayList ownWakeUps = new LongArrayList();
        Runnable collect = () -> {
            evidence.add(interval);
            if (interval.isAllIdle() && !interval.passedOver) {
                ownWakeUps.add(interval.length());
            }
        };
        Predicate<KernelThread> inProcess = other -> other.process() == process;
        for (KernelThread thread : threads) {
            for (int entry = 0; entry < thread.states().size(); entry++) {
                if (thread.activity(entry) == Activity.RUNNABLE) {
                    interval.forEach(kernel, thread, entry, inProcess, collect);
                }
            }
        }
        PeriodTimer timer = evidence.timer();
        IntervalSet proven = evidence.provenThrottled();
        if (!wasNeverThrottled(process) && (timer != null || proven.overlaps(Long.MIN_VALUE, Long.MAX_VALUE))) {
            long period = timer == null ? 0 : timer.period();
            long p95CpuWait = timer == null ? 0 : evidence.p95CpuWait(timer);
            CgroupLog.Group cgroup = cgroups.of(process.pid()).orElse(null);
            CpuLimit limit = new CpuLimit(threads.get(0).processName(), period, cgroup);
            limited.put(process, new LimitedProcess(limit, timer, p95CpuWait, proven));
        } else {
            wakeUps.addAll(ownWakeUps);
        }
    }

    /** Whether the kernel's own counters say that a process was never throttled. */
    private boolean wasNeverThrottled(KernelProcess process) {
        return cgroups.of(process.pid())
                .filter(group -> group.throttledPeriods() == 0)
                .isPresent();
    }

    /** The limit on a thread's process, or null if none was found. */
    public @Nullable CpuLimit limitOf(KernelThread thread) {
        LimitedProcess found = limited.get(thread.process());
        return found == null ? null : found.limit();
    }

    /** Returns a function that splits a runnable entry of the thread's states, and reports the parts. */
    public IntConsumer splitter(KernelThread thread, PartSink parts) {
        LimitedProcess own = limited.get(thread.process());
        RunnableInterval interval = new RunnableInterval();
        return entry -> split(thread, entry, own, interval, parts);
    }

    private void split(
            KernelThread thread, int entry, @Nullable LimitedProcess own, RunnableInterval interval, PartSink parts) {
        Timeline states = thread.states();
        int cpu = states.first(entry);
        parts.from(states.start(entry), cpu, CpuWait.PREEMPTED);
        if (own == null && states.end(entry) - states.start(entry) < Thresholds.LONG_PREEMPTION) {
            return;
        }
        Predicate<KernelThread> inGroup = other -> other.process() == thread.process() || sharesTimer(own, other);
        interval.forEach(kernel, thread, entry, inGroup, () -> {
            long until = own == null ? interval.from : throttledUntil(own, interval);
            if (until > interval.from) {
                boolean idle = interval.passedOver || interval.idleUntil >= until;
                parts.from(interval.from, cpu, idle ? CpuWait.THROTTLED_BY_IDLE_CPU : CpuWait.THROTTLED_BY_TIMER);
            }
            if (until < interval.to) {
                boolean inDoubt = isInDoubt(own, interval, until) && !wasNeverThrottled(thread.process());
                parts.from(until, cpu, inDoubt ? CpuWait.PREEMPTED_OR_THROTTLED : CpuWait.PREEMPTED);
            }
            if (interval.to < states.end(entry)) {
                parts.from(interval.to, cpu, CpuWait.PREEMPTED);
            }
        });
    }

    private boolean sharesTimer(@Nullable LimitedProcess own, KernelThread other) {
        LimitedProcess theirs = own == null || own.timer() == null ? null : limited.get(other.process());
        return own != null && theirs != null && theirs.timer() == own.timer();
    }

    /**
     * The end of an interval's throttled part, or its start if it has none. A group cannot use up its quota on a CPU
     * that it does not have, so throttling can begin only where the interval does.
     */
    private long throttledUntil(LimitedProcess own, RunnableInterval interval) {
        PeriodTimer timer = own.timer();
        if (interval.passedOver) {
            boolean refillToCome = timer != null && !LimitEvidence.resumesAfter(timer, interval);
            long refill = timer != null && refillToCome ? timer.nextAfter(interval.lastIdleTo) : Long.MAX_VALUE;
            return refill <= interval.to ? refill : interval.lastIdleTo;
        }
        long refill = timer == null ? Long.MIN_VALUE : timer.lastBy(interval.to);
        boolean proven = own.proven().overlaps(interval.from, interval.from + 1);
        if (interval.idleUntil - interval.from > slowWakeUp && (proven || refill > interval.from)) {
            // Woken while its group was throttled: the idle CPU is not even interrupted for it.
            return Math.max(interval.idleUntil, refill);
        }
        if (timer == null || refill <= interval.from || interval.isAllIdle()) {
            return interval.from;
        }
        boolean longer = refill - interval.from > own.p95CpuWait() && refill - interval.from > interval.to - refill;
        return longer || (proven && own.proven().overlaps(refill - 1, refill)) ? refill : interval.from;
    }

    /** Whether the rest of an interval, though not shown to be throttled, may have been. */
    private boolean isInDoubt(@Nullable LimitedProcess own, RunnableInterval interval, long from) {
        long length = interval.to - from;
        if (length < Thresholds.LONG_PREEMPTION || interval.isAllIdle()) {
            return false;
        } else if (own != null) {
            return own.timer() == null || own.timer().lastBy(interval.to) > from + Thresholds.LONG_PREEMPTION;
        }
        return !kernel.has(Capability.TIMERS)
                || timers.stream()
                        .anyMatch(timer -> timer.lastBy(interval.to) >= interval.to - Thresholds.LATE_IN_WAIT * length);
    }
}
