package org.spanwake.engine.internal.infer.waits;

import java.util.concurrent.ForkJoinTask;
import org.spanwake.engine.internal.infer.throttling.ThrottlingClassifier;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.model.carryover.KnownHost;
import org.spanwake.engine.internal.model.kernel.KernelHistory;

/** Runs the inference that needs only a kernel trace on other threads, while the sync events are being read. */
public final class BackgroundInference {
    private final KnownHost known;
    private ForkJoinTask<FutexClassifier> futexes;
    private final ForkJoinTask<ThrottlingClassifier> throttling;

    public BackgroundInference(KernelHistory kernel, CgroupLog cgroups, KnownHost known) {
        this.known = known;
        futexes = ForkJoinTask.adapt(() -> new FutexClassifier(kernel, known)).fork();
        throttling = ForkJoinTask.adapt(() -> new ThrottlingClassifier(kernel, cgroups, known))
                .fork();
    }

    /** Starts again for a history that has user-level threads too. Throttling is a matter of the real threads. */
    public void useSpliced(KernelHistory kernel) {
        futexes.cancel(false);
        futexes = ForkJoinTask.adapt(() -> new FutexClassifier(kernel, known)).fork();
    }

    /** Adds the locks and limits that were found to what is known of the host. */
    public void remember() {
        futexes().remember();
        throttling().remember(known);
    }

    FutexClassifier futexes() {
        return futexes.join();
    }

    ThrottlingClassifier throttling() {
        return throttling.join();
    }
}
