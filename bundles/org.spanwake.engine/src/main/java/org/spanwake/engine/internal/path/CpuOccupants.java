package org.spanwake.engine.internal.path;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.store.Timeline;

/** Tells which thread ran on a CPU at each time, to name whom a runnable thread waited for. Thread-safe. */
@FunctionalInterface
public interface CpuOccupants {
    CpuOccupants BY_THREAD = (host, cpu) -> host.kernel().occupants(cpu);

    Timeline of(Host host, int cpu);

    /**
     * Merges consecutive threads of one process into one entry, under the first of them. That costs a pass over the
     * recording, which pays off when all paths are summed.
     */
    static CpuOccupants byProcess() {
        Map<Timeline, Timeline> merged = new ConcurrentHashMap<>();
        return (host, cpu) -> merged.computeIfAbsent(
                BY_THREAD.of(host, cpu),
                byThread -> mergeByProcess(byThread, host.kernel().threads()));
    }

    private static Timeline mergeByProcess(Timeline byThread, List<KernelThread> threads) {
        Timeline runs = new Timeline(byThread.first(0), 0);
        int last = byThread.first(0);
        for (int entry = 1; entry < byThread.size(); entry++) {
            int thread = byThread.first(entry);
            if (thread < 0 || last < 0 || !haveSameProcess(threads.get(thread), threads.get(last))) {
                runs.put(byThread.start(entry), thread);
                last = thread;
            }
        }
        return runs;
    }

    /** Names are compared too: a process whose first thread was not recorded takes each thread's name. */
    private static boolean haveSameProcess(KernelThread one, KernelThread other) {
        return one.process() == other.process() && one.processName().equals(other.processName());
    }
}
