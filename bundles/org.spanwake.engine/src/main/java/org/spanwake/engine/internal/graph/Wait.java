package org.spanwake.engine.internal.graph;

import java.util.List;

/** The kind of wait that takes a path from one thread to another. */
public enum Wait {
    LOCK,
    QUEUE,
    CHILD,
    REPLY,
    IO,
    PAUSE,
    OTHER;

    public static final List<Wait> ALL = List.of(values());
}
