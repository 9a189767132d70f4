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

    /** Hears of each part's start, in order of time. A part lasts until the next. */
    @FunctionalInterface
    public interface Parts {
        void from(long time, int cpu, CpuWait verdict);
    }

    private record Limited(CpuLimit limit, @Nullable PeriodTimer timer, long ordinary, IntervalSet proven) {}

    private final KernelHistory kernel;
    private final CgroupLog cgroups;
    private final List<PeriodTimer> timers;
    private final Map<KernelProcess, Limited> limited = new IdentityHashMap<>();

    /** Longer than nearly any wake-up of an idle CPU takes on this host, for processes with no limit. */
    private final long slowWakeUp;

    public ThrottlingClassifier(KernelHistory kernel, CgroupLog cgroups) {
        this.cgroups = cgroups;
        this.kernel = kernel;
        this.timers = PeriodTimer.candidates(kernel.evidence().timers());
        Map<KernelProcess, List<KernelThread>> processes = kernel.threads().stream()
                .collect(Collectors.groupingBy(KernelThread::process, IdentityHashMap::new, Collectors.toList()));
        LongArrayList wakeUps = new LongArrayList();
        processes.forEach((process, threads) -> examine(process, threads, wakeUps));
        slowWakeUp = Math.max(
                Thresholds.MIN_TELLING_WAIT, Thresholds.SLOW_WAKE_UP * Sorted.percentile(Sorted.copy(wakeUps), 75));
    }

    private void examine(KernelProcess process, List<KernelThread> threads, LongArrayList wakeUps) {
        RunnableInterval shutout = new RunnableInterval();
        LimitEvidence evidence = new LimitEvidence(timers);
        LongArrayList ownWakeUps = new LongArrayList();
        Runnable collect = () -> {
            evidence.add(shutout);
            if (shutout.isAllIdle() && !shutout.passedOver) {
                ownWakeUps.add(shutout.length());
            }
        };
        Predicate<KernelThread> inProcess = other -> other.process() == process;
        for (KernelThread thread : threads) {
            for (int entry = 0; entry < thread.states().size(); entry++) {
                if (thread.activity(entry) == Activity.RUNNABLE) {
                    shutout.forEach(kernel, thread, entry, inProcess, collect);
                }
            }
        }
        PeriodTimer timer = evidence.timer();
        IntervalSet proven = evidence.provenStretches();
        if (!isCleared(process) && (timer != null || proven.overlaps(Long.MIN_VALUE, Long.MAX_VALUE))) {
            CpuLimit limit = new CpuLimit(
                    threads.get(0).processName(),
                    timer == null ? 0 : timer.period(),
                    cgroups.of(process.pid()).orElse(null));
            limited.put(process, new Limited(limit, timer, timer == null ? 0 : evidence.p95CpuWait(timer), proven));
        } else {
            wakeUps.addAll(ownWakeUps);
        }
    }

    /** Whether the kernel's own counters say that a process was never throttled. */
    private boolean isCleared(KernelProcess process) {
        return cgroups.of(process.pid())
                .filter(group -> group.throttledPeriods() == 0)
                .isPresent();
    }

    /** The limit on a thread's process, or null if none was found. */
    public @Nullable CpuLimit limitOf(KernelThread thread) {
        Limited found = limited.get(thread.process());
        return found == null ? null : found.limit();
    }

    /** Splits the entries in which a thread is runnable. */
    public IntConsumer splitter(KernelThread thread, Parts parts) {
        Limited own = limited.get(thread.process());
        RunnableInterval shutout = new RunnableInterval();
        return entry -> split(thread, entry, own, shutout, parts);
    }

    private void split(KernelThread thread, int entry, @Nullable Limited own, RunnableInterval shutout, Parts parts) {
        Timeline states = thread.states();
        int cpu = states.first(entry);
        parts.from(states.start(entry), cpu, CpuWait.PREEMPTED);
        if (own == null && states.end(entry) - states.start(entry) < Thresholds.LONG_PREEMPTION) {
            return;
        }
        Predicate<KernelThread> inGroup = other -> other.process() == thread.process() || sharesTimer(own, other);
        shutout.forEach(kernel, thread, entry, inGroup, () -> {
            long until = own == null ? shutout.from : throttledUntil(own, shutout);
            if (until > shutout.from) {
                boolean idle = shutout.passedOver || shutout.idleUntil >= until;
                parts.from(shutout.from, cpu, idle ? CpuWait.THROTTLED_BY_IDLE_CPU : CpuWait.THROTTLED_BY_TIMER);
            }
            if (until < shutout.to) {
                parts.from(
                        until,
                        cpu,
                        isInDoubt(own, shutout, until) && !isCleared(thread.process())
                                ? CpuWait.PREEMPTED_OR_THROTTLED
                                : CpuWait.PREEMPTED);
            }
            if (shutout.to < states.end(entry)) {
                parts.from(shutout.to, cpu, CpuWait.PREEMPTED);
            }
        });
    }

    private boolean sharesTimer(@Nullable Limited own, KernelThread other) {
        Limited theirs = own == null || own.timer() == null ? null : limited.get(other.process());
        return own != null && theirs != null && theirs.timer() == own.timer();
    }

    /** A group cannot use up its quota on a CPU that it does not have, so throttling starts with the shutout. */
    private long throttledUntil(Limited own, RunnableInterval shutout) {
        PeriodTimer timer = own.timer();
        if (shutout.passedOver) {
            boolean stillHeld = timer != null && !LimitEvidence.releases(timer, shutout);
            long refill = timer != null && stillHeld ? timer.nextAfter(shutout.lastIdleTo) : Long.MAX_VALUE;
            return refill <= shutout.to ? refill : shutout.lastIdleTo;
        }
        long refill = timer == null ? Long.MIN_VALUE : timer.lastBy(shutout.to);
        boolean proven = own.proven().overlaps(shutout.from, shutout.from + 1);
        if (shutout.idleUntil - shutout.from > slowWakeUp && (proven || refill > shutout.from)) {
            // Woken while its group was throttled: the idle CPU is not even interrupted for it.
            return Math.max(shutout.idleUntil, refill);
        }
        if (timer == null || refill <= shutout.from || shutout.isAllIdle()) {
            return shutout.from;
        }
        boolean longer = refill - shutout.from > own.ordinary() && refill - shutout.from > shutout.to - refill;
        return longer || (proven && own.proven().overlaps(refill - 1, refill)) ? refill : shutout.from;
    }

    private boolean isInDoubt(@Nullable Limited own, RunnableInterval shutout, long from) {
        long length = shutout.to - from;
        if (length < Thresholds.LONG_PREEMPTION || shutout.isAllIdle()) {
            return false;
        } else if (own != null) {
            return own.timer() == null || own.timer().lastBy(shutout.to) > from + Thresholds.LONG_PREEMPTION;
        }
        return !kernel.has(Capability.TIMERS)
                || timers.stream()
                        .anyMatch(timer -> timer.lastBy(shutout.to) >= shutout.to - Thresholds.LATE_IN_WAIT * length);
    }
}
