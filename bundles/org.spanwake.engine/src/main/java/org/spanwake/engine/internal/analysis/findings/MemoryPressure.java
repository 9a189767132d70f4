package org.spanwake.engine.internal.analysis.findings;

import java.util.Comparator;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.text.Words;

/** Reports threads that the kernel stalled because they needed memory. */
final class MemoryPressure implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        return Impact.of(summary, "memory-pressure", Delay.MEMORY).byCulprit().flatMap(MemoryPressure::report);
    }

    private static Stream<Finding> report(Impact impact) {
        String process = impact.main(Blame::culprit);
        return impact.report(
                FindingThresholds.NOTABLE_STALL,
                impact.waited("for memory in " + process),
                impact.sentence("The time went on", Blame::detail) + confirmation(impact.summary(), process),
                "Raise the memory limit (memory.high, memory.max) or add memory, or make the process use less."
                        + " A larger heap or more CPUs will not help.");
    }

    private static String confirmation(Summary summary, String process) {
        return summary.analysis().graph().hosts().stream()
                .flatMap(host -> host.kernel().threads().stream()
                        .filter(thread -> thread.memoryStalls() != null
                                && thread.processName().equals(process))
                        .flatMap(thread -> host.cgroups().holding(thread.index())))
                .filter(group -> limitEvents(group) > 0 || group.memory().majorFaults() > 0)
                .max(Comparator.comparingLong(MemoryPressure::limitEvents).thenComparing(CgroupLog.Group::name))
                .map(MemoryPressure::confirmation)
                .orElse("");
    }

    private static String confirmation(CgroupLog.Group group) {
        long limit = group.memory().limit();
        return " The kernel confirms it: the cgroup " + group.name()
                + (limit == 0 ? "" : ", limited to " + Words.size(limit) + ",")
                + " reached a limit " + Words.count(limitEvents(group), "time") + " and had "
                + Words.count(group.memory().majorFaults(), "major fault") + ".";
    }

    private static long limitEvents(CgroupLog.Group group) {
        return group.memory().limitEvents();
    }
}
