package org.spanwake.engine.internal.infer.throttling;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.spanwake.engine.internal.graph.CpuLimit;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;

/**
 * Threads that share their CPU limits, if they have any. They are those of one limited cgroup where the recording names
 * it, and otherwise those of one process.
 */
final class QuotaGroup {
    /** The cgroups whose limits apply, the innermost first. */
    final List<CgroupLog.Group> cgroups;

    final List<KernelThread> threads = new ArrayList<>();
    InferredLimit inferred = InferredLimit.NONE;

    private QuotaGroup(List<CgroupLog.Group> cgroups) {
        this.cgroups = cgroups;
    }

    /** The group of each thread, by its index. */
    static List<QuotaGroup> ofThreads(KernelHistory kernel, CgroupLog log) {
        Map<Object, QuotaGroup> byKey = new IdentityHashMap<>();
        List<QuotaGroup> byThread = new ArrayList<>();
        for (KernelThread thread : kernel.threads()) {
            List<CgroupLog.Group> cgroups = log.holding(thread.index())
                    .filter(CgroupLog.Group::hasCpuLimit)
                    .sorted(Comparator.comparingInt(cgroup -> -cgroup.name().length()))
                    .toList();
            Object key = cgroups.isEmpty() ? thread.process() : cgroups.get(0);
            QuotaGroup group = byKey.computeIfAbsent(key, unused -> new QuotaGroup(cgroups));
            group.threads.add(thread);
            byThread.add(group);
        }
        return byThread;
    }

    boolean isKnownThrottled() {
        return cgroups.stream().anyMatch(CgroupLog.Group::wasThrottled);
    }

    /** The limit as it applies to one of the threads. */
    CpuLimit limitOf(KernelThread thread) {
        long period = inferred.timers().isEmpty() ? 0 : inferred.timers().get(0).period();
        return new CpuLimit(
                thread.processName(),
                cgroups.isEmpty() ? period : cgroups.get(0).period(),
                cgroups);
    }

    /**
     * Whether two processes are probably in one cgroup. A timer alone does not show that: before Linux 6.4, the timers
     * of all cgroups with one period fire together.
     */
    boolean sharesQuotaWith(QuotaGroup other) {
        return other == this
                || (cgroups.isEmpty()
                        && other.cgroups.isEmpty()
                        && !other.inferred.timers().isEmpty()
                        && inferred.timers().contains(other.inferred.timers().get(0))
                        && isRelated(threads.get(0), other.threads.get(0)));
    }

    /** Processes are related if they are in one container or, outside any, have the same name. */
    private static boolean isRelated(KernelThread one, KernelThread other) {
        return one.namespace().level() > 0 || other.namespace().level() > 0
                ? one.namespace().inode() == other.namespace().inode()
                : one.processName().equals(other.processName());
    }
}
