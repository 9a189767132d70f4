package org.spanwake.engine.internal.source.jfr;

import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.kernel.KernelThread;

/** Finds the threads of one process by the ids that {@link JfrEvents} gives them. */
final class ProcessThreads {
    private final LongObjectHashMap<List<KernelThread>> byId = new LongObjectHashMap<>();

    ProcessThreads(List<KernelThread> threads) {
        for (KernelThread thread : threads) {
            long id = thread.isUserLevel()
                    ? -thread.runtimeId()
                    : thread.namespace().vtid();
            List<KernelThread> earlier = byId.put(id, List.of(thread));
            if (earlier != null) {
                byId.put(id, Stream.concat(earlier.stream(), Stream.of(thread)).toList());
            }
        }
    }

    /** The thread that had an id at some time between two times, or null. The kernel reuses ids. */
    @Nullable
    KernelThread find(long id, long from, long to) {
        for (KernelThread thread : byId.getOrDefault(id, List.of())) {
            if (thread.born() <= to && from <= thread.died()) {
                return thread;
            }
        }
        return null;
    }
}
