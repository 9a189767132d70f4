package org.spanwake.engine.internal.infer.throttling;

import com.carrotsearch.hppc.LongArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.spanwake.engine.internal.graph.CpuLimit;
import org.spanwake.engine.internal.graph.CpuWait;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.model.carryover.KnownHost;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Splits each wait for a CPU into its throttled and preempted parts. It uses the kernel's probes where the recording
 * has them, and infers the parts elsewhere.
 */
public final class ThrottlingClassifier {
    /** Receives the start of each part of a wait, in order of time. A part lasts until the next starts. */
    @FunctionalInterface
    public interface PartSink {
        void from(long time, int cpu, CpuWait verdict);
    }

    private final KernelHistory kernel;
    private final CgroupLog cgroups;
    private final List<QuotaGroup> groupOfThread;
    /** A time that nearly no wake-up of an idle CPU exceeds on this host, among threads with no limit. */
    private final long slowWakeUp;

    public ThrottlingClassifier(KernelHistory kernel, CgroupLog cgroups, KnownHost known) {
        this.cgroups = cgroups;
        this.kernel = kernel;
        groupOfThread = QuotaGroup.ofThreads(kernel, cgroups);
        HostTimers timers = HostTimers.of(kernel);
        LongArrayList wakeUps = new LongArrayList();
        for (QuotaGroup group : new LinkedHashSet<>(groupOfThread)) {
            LimitEvidence evidence = collectEvidence(group);
            boolean throttled = group.isKnownThrottled();
            if (throttled || group.cgroups.isEmpty()) {
                Stream<PeriodTimer> possible = timers.candidates().stream().filter(timer -> mayRefill(timer, group));
                Set<Long> refilled =
                        timers.ifAllFire(known.refillTimers(group.threads.get(0).process()));
                group.inferred =
                        InferredLimit.of(evidence, evidence.match(possible, timers.tick()), throttled, refilled);
            }
            if (!group.inferred.isLimited()) {
                wakeUps.addAll(evidence.wakeUps);
            }
        }
        long upperQuartile = Sorted.percentile(Sorted.copy(wakeUps), 75);
        slowWakeUp = Math.max(Thresholds.MIN_EVIDENCE_WAIT, Thresholds.SLOW_WAKE_UP_FACTOR * upperQuartile);
    }

    /** Hands the timers of the inferred limits on to the next window, which may have too few waits to prove them. */
    public void remember(KnownHost known) {
        for (QuotaGroup group : new LinkedHashSet<>(groupOfThread)) {
            if (group.cgroups.isEmpty() && !group.inferred.timers().isEmpty()) {
                known.rememberRefillTimers(
                        group.threads.get(0).process(),
                        group.inferred.timers().stream()
                                .map(PeriodTimer::address)
                                .collect(Collectors.toSet()));
            }
        }
    }

    private LimitEvidence collectEvidence(QuotaGroup group) {
        RunnableInterval interval = new RunnableInterval();
        LimitEvidence evidence = new LimitEvidence();
        Runnable collect = () -> evidence.add(interval);
        IntPredicate inGroup = other -> groupOfThread.get(other) == group;
        for (KernelThread thread : group.threads) {
            for (int entry = 0; entry < thread.states().size(); entry++) {
                if (thread.activity(entry) == Activity.RUNNABLE) {
                    interval.forEach(kernel, thread, entry, inGroup, collect);
                }
            }
        }
        return evidence;
    }

    /** Where the recording lists the limits, a thread has only those. */
    private boolean mayRefill(PeriodTimer timer, QuotaGroup group) {
        return !cgroups.isRecorded() || group.cgroups.stream().anyMatch(cgroup -> timer.hasPeriod(cgroup.period()));
    }

    /** The limit on a thread, for its throttled waits. */
    public CpuLimit limitOf(KernelThread thread) {
        return groupOfThread.get(thread.firstCarrier()).limitOf(thread);
    }

    /** Returns a function that splits a runnable entry of the thread's states, and reports the parts. */
    public IntConsumer splitter(KernelThread thread, PartSink parts) {
        QuotaGroup group = groupOfThread.get(thread.firstCarrier());
        RunnableInterval interval = new RunnableInterval();
        Timeline states = thread.states();
        return entry -> {
            long start = states.start(entry);
            long end = states.end(entry);
            int cpu = states.first(entry);
            parts.from(start, cpu, CpuWait.PREEMPTED);
            if (!group.cgroups.isEmpty() && cpu >= 0 && cgroups.throttles().covers(start, end)) {
                cgroups.throttles().forEach(group.cgroups, cpu, start, end, (from, to) -> {
                    parts.from(from, cpu, CpuWait.THROTTLED_BY_PROBE);
                    if (to < end) {
                        parts.from(to, cpu, CpuWait.PREEMPTED);
                    }
                });
            } else if (group.inferred.isPossible() || end - start >= Thresholds.LONG_PREEMPTION) {
                IntPredicate inGroup = other -> group.sharesQuotaWith(groupOfThread.get(other));
                interval.forEach(kernel, thread, entry, inGroup, () -> infer(group, interval, cpu, end, parts));
            }
        };
    }

    private void infer(QuotaGroup group, RunnableInterval interval, int cpu, long waitEnd, PartSink parts) {
        long until = group.inferred.throttledUntil(interval, slowWakeUp);
        if (until > interval.from) {
            boolean idle = interval.passedOver || interval.idleUntil >= until;
            parts.from(interval.from, cpu, idle ? CpuWait.THROTTLED_BY_IDLE_CPU : CpuWait.THROTTLED_BY_TIMER);
        }
        boolean mayHideLimit = !kernel.has(Capability.TIMERS)
                && !cgroups.isRecorded()
                && interval.to - until >= Thresholds.LONG_PREEMPTION;
        long doubtEnd = mayHideLimit ? interval.to : group.inferred.inDoubtUntil(interval, until);
        if (doubtEnd > until && !interval.isAllIdle()) {
            parts.from(until, cpu, CpuWait.PREEMPTED_OR_THROTTLED);
            until = doubtEnd;
        }
        if (until < waitEnd) {
            parts.from(until, cpu, CpuWait.PREEMPTED);
        }
    }
}
