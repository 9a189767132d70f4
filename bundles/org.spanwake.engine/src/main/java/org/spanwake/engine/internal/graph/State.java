package org.spanwake.engine.internal.graph;

import java.util.List;

/** The state of the thread that a path is on. */
public enum State {
    RUNNING,
    INTERRUPT,
    PREEMPTED,
    THROTTLED,
    TIMER,
    DISK,
    NETWORK,
    UNKNOWN;

    public static final List<State> ALL = List.of(values());
}
