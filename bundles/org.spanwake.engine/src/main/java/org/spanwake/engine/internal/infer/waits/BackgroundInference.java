package org.spanwake.engine.internal.infer.waits;

import java.util.concurrent.ForkJoinTask;
import org.spanwake.engine.internal.infer.throttling.ThrottlingClassifier;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.model.kernel.KernelHistory;

/** What the graph needs of a kernel trace alone. Another thread works it out while the sync events are read. */
public final class BackgroundInference {
    private final ForkJoinTask<FutexClassifier> futexes;
    private final ForkJoinTask<ThrottlingClassifier> limits;

    public BackgroundInference(KernelHistory kernel, CgroupLog cgroups) {
        futexes = ForkJoinTask.adapt(() -> new FutexClassifier(kernel)).fork();
        limits = ForkJoinTask.adapt(() -> new ThrottlingClassifier(kernel, cgroups))
                .fork();
    }

    FutexClassifier futexes() {
        return futexes.join();
    }

    ThrottlingClassifier limits() {
        return limits.join();
    }
}
