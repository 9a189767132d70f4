package org.spanwake.engine.internal.path;

import java.util.List;
import org.spanwake.engine.internal.text.Words;

/** What a part of a path was spent on, as the request sees it. Outputs spell these in lower case. */
public enum Cause {
    CPU("own CPU"),
    CPU_WAIT("waiting for a CPU"),
    THROTTLED("throttled"),
    LOCK("lock"),
    POOL("pool"),
    QUEUE("queue"),
    DEPENDENCY("dependency"),
    DISK("disk"),
    NETWORK("network"),
    PAUSE("pause"),
    MEMORY("memory"),
    SLEEP("sleep"),
    UNKNOWN("unknown");

    public static final List<Cause> ALL = List.of(values());

    private final String label;

    Cause(String label) {
        this.label = label;
    }

    /** The name that is shown to people. */
    public String label() {
        return label;
    }

    /** The name of the column or property that holds its time, without the unit. */
    public String key() {
        return "cause_" + Words.id(this);
    }
}
