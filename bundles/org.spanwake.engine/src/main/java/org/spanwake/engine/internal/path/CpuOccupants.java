package org.spanwake.engine.internal.path;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.store.Timeline;

/** Who had each CPU, for telling whom a runnable thread waited for. Any thread may use it. */
@FunctionalInterface
public interface CpuOccupants {
    CpuOccupants BY_THREAD = (host, cpu) -> host.kernel().occupants(cpu);

    Timeline of(Host host, int cpu);

    /**
     * Each run of threads of one process is one entry, under the first of them. That takes a pass over the recording,
     * and repays it where all paths are summed.
     */
    static CpuOccupants byProcess() {
        Map<Timeline, Timeline> joined = new ConcurrentHashMap<>();
        return (host, cpu) -> joined.computeIfAbsent(
                BY_THREAD.of(host, cpu), all -> join(all, host.kernel().threads()));
    }

    private static Timeline join(Timeline all, List<KernelThread> threads) {
        Timeline runs = new Timeline(all.first(0), 0);
        int last = all.first(0);
        for (int entry = 1; entry < all.size(); entry++) {
            int thread = all.first(entry);
            if (thread < 0 || last < 0 || !areAlike(threads.get(thread), threads.get(last))) {
                runs.put(all.start(entry), thread);
                last = thread;
            }
        }
        return runs;
    }

    /** A process whose first thread is not in the recording goes by the name of each of its threads. */
    private static boolean areAlike(KernelThread one, KernelThread other) {
        return one.process() == other.process() && one.processName().equals(other.processName());
    }
}
