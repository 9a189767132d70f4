package org.spanwake.engine.internal.graph;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.text.Words;

/**
 * A CPU limit that held a process.
 *
 * @param period in nanoseconds, or 0 where its timer was not found
 * @param cgroup the kernel's account of it, where that was saved
 */
public record CpuLimit(String process, long period, CgroupLog.@Nullable Group cgroup) {
    /** How findings name it. */
    public String label() {
        return process + (period == 0 ? "" : " (period " + Words.duration(period) + ")");
    }
}
