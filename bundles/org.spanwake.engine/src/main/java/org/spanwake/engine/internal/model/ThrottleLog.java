package org.spanwake.engine.internal.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.spanwake.engine.internal.store.IntervalSet;

/** When each cgroup was throttled on each CPU, as the recorder's probes on the kernel measured it. */
public final class ThrottleLog {
    public static final String FILE = "throttles.csv";
    public static final String VERSION = "1";

    /** Receives the start and the end of an interval. */
    @FunctionalInterface
    public interface IntervalSink {
        void accept(long from, long to);
    }

    private record RunQueue(String cgroup, int cpu) {}

    private final IntervalSet probed = new IntervalSet();
    private final Map<RunQueue, IntervalSet> throttled = new HashMap<>();

    /** Adds a time in which the probes missed nothing. Add them in order. */
    public void addProbed(long from, long to) {
        probed.add(from, to);
    }

    /** Adds a time in which a cgroup, or one above it, was throttled on a CPU. Add them in order. */
    public void addThrottled(String cgroup, int cpu, long from, long to) {
        throttled
                .computeIfAbsent(new RunQueue(cgroup, cpu), queue -> new IntervalSet())
                .add(from, to);
    }

    public boolean covers(long from, long to) {
        return probed.lastEndBefore(from + 1) >= to;
    }

    /** Reports in order the parts of an interval in which any of some cgroups was throttled on a CPU. */
    public void forEach(List<CgroupLog.Group> cgroups, int cpu, long from, long to, IntervalSink sink) {
        for (long time = from; time < to; ) {
            long end = time;
            long nextStart = to;
            for (CgroupLog.Group cgroup : cgroups) {
                IntervalSet intervals = throttled.get(new RunQueue(cgroup.name(), cpu));
                if (intervals != null) {
                    end = Math.max(end, intervals.lastEndBefore(time + 1));
                    nextStart = Math.min(nextStart, intervals.nextStartAfter(time));
                }
            }
            if (end > time) {
                sink.accept(time, Math.min(end, to));
            }
            time = end > time ? end : nextStart;
        }
    }
}
