package org.spanwake.engine.internal.model.kernel;

import com.carrotsearch.hppc.IntObjectHashMap;
import java.util.List;
import org.spanwake.engine.internal.store.Timeline;

/**
 * What runtimes' schedulers did with a host's user-level threads. Their indexes follow those of the real threads.
 *
 * @param mounts by the index of each carrier. The first value is the mounted thread, or negative. The second is its
 * slot
 */
public record UserThreadLog(List<UserThread> threads, IntObjectHashMap<Timeline> mounts, List<CarrierSlot> slots) {
    /** The thread that a real one carried at a time, or else that one itself. */
    public int actor(int thread, long time) {
        Timeline carried = thread < 0 || mounts.isEmpty() ? null : mounts.get(thread);
        int mounted = carried == null ? -1 : carried.valueAt(time);
        return mounted < 0 ? thread : mounted;
    }
}
