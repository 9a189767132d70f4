package org.spanwake.engine.internal.graph;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.store.Row;
import org.spanwake.engine.internal.text.Words;

/**
 * A cgroup CPU limit that throttled a process.
 *
 * @param period in nanoseconds, or 0 if its timer was not found
 * @param cgroup the kernel's own counters for the cgroup, if the recording saved them
 */
public record CpuLimit(String process, long period, CgroupLog.@Nullable Group cgroup) {
    /** The text by which findings name the limit. */
    public String label() {
        return process + (period == 0 ? "" : " (period " + Words.duration(period) + ")");
    }

    void save(Row row) {
        row.put("process", process).put("period", period);
        row.putRows("cgroup", Stream.ofNullable(cgroup).toList(), CgroupLog.Group::save);
    }

    static CpuLimit load(Row row) {
        List<CgroupLog.Group> cgroups = row.rows("cgroup", CgroupLog.Group::load);
        return new CpuLimit(row.text("process"), row.number("period"), cgroups.isEmpty() ? null : cgroups.get(0));
    }
}
