package org.spanwake.engine.internal.graph;

import java.util.List;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.model.CgroupNames;
import org.spanwake.engine.internal.store.Row;
import org.spanwake.engine.internal.text.Words;

/**
 * The CPU limit that throttled a process.
 *
 * @param period in nanoseconds, or 0 if it is not known
 * @param cgroups the limited cgroups that held the process, the innermost first; empty if the recording does not say
 */
public record CpuLimit(String process, long period, List<CgroupLog.Group> cgroups) {
    /** The text by which findings name the limit. */
    public String label() {
        return process
                + (cgroups.isEmpty() ? "" : " in " + CgroupNames.title(cgroups.get(0)))
                + (period == 0 ? "" : " (period " + Words.duration(period) + ")");
    }

    void save(Row row) {
        row.put("process", process).put("period", period).putRows("cgroup", cgroups, CgroupLog.Group::save);
    }

    static CpuLimit load(Row row) {
        return new CpuLimit(row.text("process"), row.number("period"), row.rows("cgroup", CgroupLog.Group::load));
    }
}
