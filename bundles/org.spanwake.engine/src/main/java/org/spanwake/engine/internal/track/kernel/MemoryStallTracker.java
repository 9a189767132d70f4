package org.spanwake.engine.internal.track.kernel;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.MemoryStall;
import org.spanwake.engine.internal.store.Timeline;

/**
 * When one thread was in a {@link MemoryStall}. A stall counts once it has ended, and the outermost of several counts.
 */
final class MemoryStallTracker {
    private static final int NONE = -1;

    final Timeline timeline = new Timeline(NONE, 0);
    private final TrackedThread thread;
    private @Nullable MemoryStall open;
    private long openedAt;
    private long cgroupReclaimEnded = Long.MIN_VALUE;

    MemoryStallTracker(TrackedThread thread) {
        this.thread = thread;
    }

    void begin(long time, MemoryStall kind) {
        if (open == null || open == kind) {
            open = kind;
            openedAt = time;
        }
    }

    void end(long time, MemoryStall kind) {
        // A fault that finds its page in memory does not wait, and is a minor one.
        if (open == kind && (kind != MemoryStall.MAJOR_FAULT || lastSleep(openedAt) >= 0)) {
            add(openedAt, time, kind);
        }
        cgroupReclaimEnded = kind == MemoryStall.CGROUP_RECLAIM ? time : cgroupReclaimEnded;
        open = open == kind ? null : open;
    }

    /**
     * Notes the end of the thread's sleep. When reclaim does not bring a cgroup under memory.high,
     * mem_cgroup_handle_over_high goes straight into an uninterruptible sleep that only its timer ends.
     */
    void woken(long time) {
        int sleep = thread.states.last();
        if (thread.uninterruptible
                && thread.activity(sleep) == Activity.WOKEN_BY_TIMER
                && cgroupReclaimEnded != Long.MIN_VALUE
                && open == null) {
            add(thread.states.lastStart(), time, MemoryStall.PENALTY);
        }
        cgroupReclaimEnded = Long.MIN_VALUE;
    }

    /** After lost events, it is not known whether the open stall has ended. */
    void forget() {
        open = null;
        cgroupReclaimEnded = Long.MIN_VALUE;
    }

    private int lastSleep(long since) {
        for (int entry = thread.states.last(); thread.states.start(entry) >= since; entry--) {
            if (!thread.activity(entry).isAwake()) {
                return entry;
            }
        }
        return -1;
    }

    private void add(long from, long to, MemoryStall kind) {
        timeline.put(from, kind.ordinal());
        timeline.put(to, NONE);
    }
}
