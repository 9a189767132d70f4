package org.spanwake.engine.internal.graph;

import java.util.List;

/** Says why a runnable thread was not on a CPU and, if it was throttled, what the evidence is. */
public enum CpuWait {
    PREEMPTED,
    /** Preempted, or throttled while others used the CPU: the recording cannot tell. */
    PREEMPTED_OR_THROTTLED,
    THROTTLED_BY_IDLE_CPU,
    THROTTLED_BY_TIMER,
    THROTTLED_BY_PROBE;

    static final List<CpuWait> ALL = List.of(values());
}
