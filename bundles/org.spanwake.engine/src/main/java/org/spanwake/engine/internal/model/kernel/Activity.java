package org.spanwake.engine.internal.model.kernel;

import org.spanwake.engine.internal.store.Timeline;

/**
 * What a thread did during an entry of its timeline. Each constant says what the entry's two values mean. The first is
 * called its argument, and the second its extra.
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
    /** Woken by the thread that was on a CPU before its first recorded switch. Argument: the CPU. Extra: as above. */
    WOKEN_FROM_CPU,
    /** Argument: a number for the callback of a high-resolution timer, or -1. Extra: as above. */
    WOKEN_BY_TIMER,
    /** Argument: the block request, or -1. Extra: as above. */
    WOKEN_BY_DISK,
    /** Argument: the last packet that had arrived, or -1. Extra: as above. */
    WOKEN_BY_PACKET,
    /** The thread does not exist yet. Argument: the thread that creates it. */
    UNBORN,
    /** Argument: an {@link UnknownReason}. Extra: an interrupt's name, for {@link UnknownReason#OTHER_INTERRUPT}. */
    UNKNOWN,
    /** It runs a user-level thread, which has its states meanwhile. Argument: that thread. Extra: the slot. */
    CARRYING,
    /** A user-level thread is ready, and the slot that it will get is taken. Argument: that slot. */
    AWAITS_CARRIER;

    public static final int NOT_QUEUED = Timeline.MOST;
    private static final Activity[] ALL = values();

    public static Activity of(int ordinal) {
        return ALL[ordinal];
    }

    public boolean isOnCpu() {
        return this == RUNNING || this == INTERRUPTED;
    }

    /** Whether the thread slept, and it is known what woke it. */
    public boolean isSleep() {
        return !isAwake() && this != UNBORN && this != UNKNOWN;
    }

    public boolean isAwake() {
        return isOnCpu() || this == RUNNABLE || this == CARRYING || this == AWAITS_CARRIER;
    }
}
