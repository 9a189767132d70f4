package org.spanwake.engine.internal.model;

import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.spanwake.engine.internal.store.Row;

/**
 * What {@code spanwake record} saves about CPU and memory limits beside a trace.
 *
 * @param isRecorded whether there is such a log. If so, it lists every cgroup that had a limit and a thread
 * @param throttles needed only to infer waits, and so empty in a log that was loaded from an index
 */
public record CgroupLog(boolean isRecorded, List<Group> groups, ThrottleLog throttles) {
    public static final CgroupLog NONE = new CgroupLog(false, List.of(), new ThrottleLog());

    /**
     * One cgroup.
     *
     * @param container its container's name, as in "server of pod shop/checkout-6f7d"; empty if that is not known
     * @param threads the indexes of the threads that were in it or below it
     */
    public record Group(String name, String container, BitSet threads, Cpu cpu, Memory memory) {
        public boolean hasCpuLimit() {
            return cpu.quota > 0 || wasThrottled();
        }

        public boolean wasThrottled() {
            return cpu.throttledPeriods > 0 || cpu.throttledNanos > 0;
        }

        /** Whether a cgroup's name is this one's, or that of one below it. */
        public boolean contains(String other) {
            return other.equals(name) || other.startsWith(name.endsWith("/") ? name : name + "/");
        }

        public long period() {
            return cpu.period;
        }

        public void save(Row row) {
            row.put("name", name).put("container", container);
            row.putRows("thread", threads.stream().boxed().toList(), (thread, to) -> to.put("index", thread));
            row.put("quota", Double.doubleToLongBits(cpu.quota))
                    .put("period", cpu.period)
                    .put("periods", cpu.periods)
                    .put("throttled_periods", cpu.throttledPeriods)
                    .put("throttled", cpu.throttledNanos)
                    .put("lifted", cpu.lifted);
            row.put("limit", memory.limit())
                    .put("limit_events", memory.limitEvents())
                    .put("major_faults", memory.majorFaults());
        }

        public static Group load(Row row) {
            BitSet threads = new BitSet();
            row.rows("thread", from -> from.integer("index")).forEach(threads::set);
            Cpu cpu = new Cpu(
                    Double.longBitsToDouble(row.number("quota")),
                    row.number("period"),
                    row.number("periods"),
                    row.number("throttled_periods"),
                    row.number("throttled"),
                    row.number("lifted"));
            Memory memory = new Memory(row.number("limit"), row.number("limit_events"), row.number("major_faults"));
            return new Group(row.text("name"), row.text("container"), threads, cpu, memory);
        }
    }

    /**
     * A cgroup's CPU limit, and the amounts by which its counters grew during the recording.
     *
     * @param quota its smallest quota, in CPUs; 0 if it never had one
     * @param period the period of that quota, in nanoseconds
     * @param lifted the Unix time by which its quota had been removed, or 0
     */
    public record Cpu(
            double quota, long period, long periods, long throttledPeriods, long throttledNanos, long lifted) {}

    /**
     * A cgroup's memory limit, and the amounts by which its counters grew.
     *
     * @param limit its smallest memory limit in bytes, or 0
     * @param limitEvents how often it reached the limit
     */
    public record Memory(long limit, long limitEvents, long majorFaults) {}

    /** The groups that held a thread, given by its index. */
    public Stream<Group> holding(int thread) {
        return groups.stream().filter(group -> group.threads().get(thread));
    }
}
