package org.spanwake.engine.internal.waits;

import java.util.concurrent.ForkJoinTask;
import org.spanwake.engine.internal.kernel.KernelHistory;
import org.spanwake.engine.internal.limit.CpuLimits;
import org.spanwake.engine.internal.recording.CgroupLog;

/** What the graph needs of a kernel trace alone. Another thread works it out while the sync events are read. */
public final class Groundwork {
    private final ForkJoinTask<Futexes> futexes;
    private final ForkJoinTask<CpuLimits> limits;

    public Groundwork(KernelHistory kernel, CgroupLog cgroups) {
        futexes = ForkJoinTask.adapt(() -> new Futexes(kernel)).fork();
        limits = ForkJoinTask.adapt(() -> new CpuLimits(kernel, cgroups)).fork();
    }

    Futexes futexes() {
        return futexes.join();
    }

    CpuLimits limits() {
        return limits.join();
    }
}
