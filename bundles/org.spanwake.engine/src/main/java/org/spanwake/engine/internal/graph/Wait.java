package org.spanwake.engine.internal.graph;

import java.util.List;
import org.spanwake.engine.internal.text.Words;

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

    /** The name of the column or property that holds its time, without the unit. */
    public String key() {
        return "wait_" + Words.id(this);
    }
}
