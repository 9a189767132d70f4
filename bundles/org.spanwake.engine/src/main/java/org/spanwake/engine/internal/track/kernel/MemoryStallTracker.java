package org.spanwake.engine.internal.track.kernel;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.MemoryStall;
import org.spanwake.engine.internal.store.Timeline;

/** Records when one thread was in a {@link MemoryStall}. Only stalls that end count, and only the outermost. */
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
        if (open == kind && (kind != MemoryStall.MAJOR_FAULT || hasSleptSince(openedAt))) {
            add(openedAt, time, kind);
        }
        cgroupReclaimEnded = kind == MemoryStall.CGROUP_RECLAIM ? time : cgroupReclaimEnded;
        open = open == kind ? null : open;
    }

    /**
     * Checks whether the sleep that just ended was a penalty for exceeding memory.high. When reclaim does not bring a
     * cgroup under that limit, mem_cgroup_handle_over_high goes straight into an uninterruptible sleep that only its
     * timer ends.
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

    /** Drops the open stall after lost events, because its end may have been among them. */
    void forget() {
        open = null;
        cgroupReclaimEnded = Long.MIN_VALUE;
    }

    private boolean hasSleptSince(long since) {
        for (int entry = thread.states.last(); thread.states.start(entry) >= since; entry--) {
            if (!thread.activity(entry).isAwake()) {
                return true;
            }
        }
        return false;
    }

    private void add(long from, long to, MemoryStall kind) {
        timeline.put(from, kind.ordinal());
        timeline.put(to, NONE);
    }
}
