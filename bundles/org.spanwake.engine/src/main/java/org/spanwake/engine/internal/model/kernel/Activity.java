package org.spanwake.engine.internal.model.kernel;

import org.spanwake.engine.internal.store.Timeline;

/**
 * What a thread did during an entry of its timeline, and what the entry's two values, its argument and its extra, then
 * hold.
 */
public enum Activity {
    /** Argument: the CPU. */
    RUNNING,
    /** Argument: the interrupt's name. */
    INTERRUPTED,
    /** Argument: the CPU. Extra: nanoseconds until it was surely on that CPU's queue, or {@link #NOT_QUEUED}. */
    RUNNABLE,
    /** Argument: the waker. Extra: 1 if the wait was uninterruptible. */
    WOKEN_BY_THREAD,
    /** By whichever thread was on a CPU before that CPU's first switch. Argument: the CPU. Extra: as above. */
    WOKEN_FROM_CPU,
    /** Argument: a number for the callback of a high-resolution timer, or -1. */
    WOKEN_BY_TIMER,
    /** Argument: the block request, or -1. */
    WOKEN_BY_DISK,
    /** Argument: the last packet that had arrived, or -1. */
    WOKEN_BY_PACKET,
    /** Before its creation. Argument: the thread that created it. */
    UNBORN,
    /** Argument: an {@link UnknownReason}. Extra: an interrupt's name, for {@link UnknownReason#OTHER_INTERRUPT}. */
    UNKNOWN;

    public static final int NOT_QUEUED = Timeline.MOST;
    private static final Activity[] ALL = values();

    public static Activity of(int ordinal) {
        return ALL[ordinal];
    }

    public boolean isOnCpu() {
        return this == RUNNING || this == INTERRUPTED;
    }

    public boolean isAwake() {
        return isOnCpu() || this == RUNNABLE;
    }
}
