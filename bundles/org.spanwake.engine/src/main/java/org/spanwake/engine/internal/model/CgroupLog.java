package org.spanwake.engine.internal.model;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.spanwake.engine.internal.store.Row;

/** The kernel's own counters of CPU and memory limits, which {@code spanwake record} saves beside a trace. */
public record CgroupLog(List<Group> groups) {
    public static final CgroupLog NONE = new CgroupLog(List.of());

    /**
     * One cgroup, with the amounts by which its counters grew during the recording.
     *
     * @param quota its smallest CPU quota, in CPUs; 0 if it never had one
     * @param lifted the Unix time by which its quota had been removed, or 0
     */
    public record Group(
            String name,
            Set<Integer> pids,
            double quota,
            long periods,
            long throttledPeriods,
            long throttledNanos,
            long lifted,
            Memory memory) {
        public void save(Row row) {
            row.put("name", name)
                    .putRows("process", pids, (pid, to) -> to.put("pid", pid))
                    .put("quota", Double.doubleToLongBits(quota));
            row.put("periods", periods)
                    .put("throttled_periods", throttledPeriods)
                    .put("throttled", throttledNanos)
                    .put("lifted", lifted);
            row.put("limit", memory.limit())
                    .put("limit_events", memory.limitEvents())
                    .put("major_faults", memory.majorFaults());
        }

        public static Group load(Row row) {
            return new Group(
                    row.text("name"),
                    Set.copyOf(row.rows("process", from -> from.integer("pid"))),
                    Double.longBitsToDouble(row.number("quota")),
                    row.number("periods"),
                    row.number("throttled_periods"),
                    row.number("throttled"),
                    row.number("lifted"),
                    new Memory(row.number("limit"), row.number("limit_events"), row.number("major_faults")));
        }
    }

    /**
     * A cgroup's memory counters.
     *
     * @param limit its smallest memory limit in bytes, or 0
     * @param limitEvents how often it reached the limit
     */
    public record Memory(long limit, long limitEvents, long majorFaults) {}

    /** Of the groups that held a process, the one that was throttled longest. */
    public Optional<Group> of(int pid) {
        return holding(pid).max(Comparator.comparingLong(Group::throttledNanos));
    }

    public Stream<Group> holding(int pid) {
        return groups.stream().filter(group -> group.pids().contains(pid));
    }
}
