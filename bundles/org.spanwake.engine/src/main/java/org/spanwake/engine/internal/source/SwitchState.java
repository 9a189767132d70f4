package org.spanwake.engine.internal.source;

/** Why a thread left its CPU. */
public enum SwitchState {
    RUNNABLE,
    /** Asleep, stopped, traced, parked, or a kernel thread with nothing to do. */
    SLEEPING,
    UNINTERRUPTIBLE,
    DEAD,
    INVALID
}
