package org.spanwake.engine.internal.graph;

/** What a part of a wait for a CPU was, and on what grounds. */
public enum CpuWait {
    PREEMPTED,
    /** Preempted, or throttled while others used the CPU: the recording cannot tell. */
    PREEMPTED_OR_THROTTLED,
    THROTTLED_BY_IDLE_CPU,
    THROTTLED_BY_TIMER
}
