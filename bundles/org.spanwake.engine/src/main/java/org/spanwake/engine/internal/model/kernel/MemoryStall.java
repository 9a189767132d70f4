package org.spanwake.engine.internal.model.kernel;

import java.util.List;

/** Why the kernel held up a thread that needed memory. */
public enum MemoryStall {
    RECLAIM("reclaiming the host's memory"),
    CGROUP_RECLAIM("reclaiming its cgroup's memory"),
    PENALTY("the penalty for exceeding memory.high"),
    MAJOR_FAULT("major page faults");

    public static final List<MemoryStall> ALL = List.of(values());

    private final String description;

    MemoryStall(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }
}
