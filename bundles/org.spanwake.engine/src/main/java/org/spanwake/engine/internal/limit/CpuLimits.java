package org.spanwake.engine.internal.limit;

import com.carrotsearch.hppc.LongArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.column.Sorted;
import org.spanwake.engine.internal.column.Stretches;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.kernel.Activity;
import org.spanwake.engine.internal.kernel.KernelHistory;
import org.spanwake.engine.internal.kernel.KernelProcess;
import org.spanwake.engine.internal.kernel.KernelThread;
import org.spanwake.engine.internal.recording.CgroupLog;
import org.spanwake.engine.internal.recording.Need;

/** Finds the limited processes of a host, and splits each wait for a CPU into its throttled and preempted parts. */
public final class CpuLimits {
    /** A preemption this long that cannot be tested against a period timer is marked as in doubt. */
    private static final long LONG_PREEMPTION = 10_000_000;

    /** What a part of a wait for a CPU is, and on what grounds. */
    public enum Verdict {
        PREEMPTED,
        /** Preempted, or throttled while others used the CPU: the recording cannot tell. */
        PREEMPTED_OR_THROTTLED,
        THROTTLED_BY_IDLE_CPU,
        THROTTLED_BY_TIMER
    }

    /** Hears of each part's start, in order of time. A part lasts until the next. */
    @FunctionalInterface
    public interface Parts {
        void from(long time, int cpu, Verdict verdict);
    }

    private record Limited(Limit limit, @Nullable PeriodTimer timer, long ordinary, Stretches proven) {}

    private final KernelHistory kernel;
    private final CgroupLog cgroups;
    private final List<PeriodTimer> timers;
    private final Map<KernelProcess, Limited> limited = new IdentityHashMap<>();

    /** Longer than nearly any wake-up of an idle CPU takes on this host, for processes with no limit. */
    private final long slowWakeUp;

    public CpuLimits(KernelHistory kernel, CgroupLog cgroups) {
        this.cgroups = cgroups;
        this.kernel = kernel;
        this.timers = PeriodTimer.candidates(kernel.timers());
        Map<KernelProcess, List<KernelThread>> processes = kernel.threads().stream()
                .collect(Collectors.groupingBy(KernelThread::process, IdentityHashMap::new, Collectors.toList()));
        LongArrayList wakeUps = new LongArrayList();
        processes.forEach((process, threads) -> examine(process, threads, wakeUps));
        slowWakeUp = Math.max(LimitEvidence.MIN_TELLING, 4 * Sorted.percentile(Sorted.copy(wakeUps), 75));
    }

    private void examine(KernelProcess process, List<KernelThread> threads, LongArrayList wakeUps) {
        Shutout shutout = new Shutout();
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
        Stretches proven = evidence.provenStretches();
        if (!isCleared(process) && (timer != null || proven.overlaps(Long.MIN_VALUE, Long.MAX_VALUE))) {
            Limit limit = new Limit(
                    threads.get(0).processName(),
                    timer == null ? 0 : timer.period(),
                    cgroups.of(process.pid()).orElse(null));
            limited.put(process, new Limited(limit, timer, timer == null ? 0 : evidence.ordinary(timer), proven));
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
    public @Nullable Limit limitOf(KernelThread thread) {
        Limited found = limited.get(thread.process());
        return found == null ? null : found.limit();
    }

    /** Splits the entries in which a thread is runnable. */
    public IntConsumer splitter(KernelThread thread, Parts parts) {
        Limited own = limited.get(thread.process());
        Shutout shutout = new Shutout();
        return entry -> split(thread, entry, own, shutout, parts);
    }

    private void split(KernelThread thread, int entry, @Nullable Limited own, Shutout shutout, Parts parts) {
        Timeline states = thread.states();
        int cpu = states.first(entry);
        parts.from(states.start(entry), cpu, Verdict.PREEMPTED);
        if (own == null && states.end(entry) - states.start(entry) < LONG_PREEMPTION) {
            return;
        }
        Predicate<KernelThread> inGroup = other -> other.process() == thread.process() || sharesTimer(own, other);
        shutout.forEach(kernel, thread, entry, inGroup, () -> {
            long until = own == null ? shutout.from : throttledUntil(own, shutout);
            if (until > shutout.from) {
                boolean idle = shutout.passedOver || shutout.idleUntil >= until;
                parts.from(shutout.from, cpu, idle ? Verdict.THROTTLED_BY_IDLE_CPU : Verdict.THROTTLED_BY_TIMER);
            }
            if (until < shutout.to) {
                parts.from(
                        until,
                        cpu,
                        isInDoubt(own, shutout, until) && !isCleared(thread.process())
                                ? Verdict.PREEMPTED_OR_THROTTLED
                                : Verdict.PREEMPTED);
            }
            if (shutout.to < states.end(entry)) {
                parts.from(shutout.to, cpu, Verdict.PREEMPTED);
            }
        });
    }

    private boolean sharesTimer(@Nullable Limited own, KernelThread other) {
        Limited theirs = own == null || own.timer() == null ? null : limited.get(other.process());
        return own != null && theirs != null && theirs.timer() == own.timer();
    }

    /** A group cannot use up its quota on a CPU that it does not have, so throttling starts with the shutout. */
    private long throttledUntil(Limited own, Shutout shutout) {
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

    private boolean isInDoubt(@Nullable Limited own, Shutout shutout, long from) {
        long length = shutout.to - from;
        if (length < LONG_PREEMPTION || shutout.isAllIdle()) {
            return false;
        } else if (own != null) {
            return own.timer() == null || own.timer().lastBy(shutout.to) > from + LONG_PREEMPTION;
        }
        return !kernel.has(Need.TIMERS)
                || timers.stream()
                        .anyMatch(timer -> timer.lastBy(shutout.to) >= shutout.to - LimitEvidence.LATE * length);
    }
}
