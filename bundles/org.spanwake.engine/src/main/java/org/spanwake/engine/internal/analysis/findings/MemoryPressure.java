package org.spanwake.engine.internal.analysis.findings;

import java.util.Comparator;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.text.Words;

/** The kernel held up threads that needed memory. */
final class MemoryPressure implements Rule {

    @Override
    public Stream<Finding> apply(Summary summary) {
        return Impact.byCulprit(summary, Delay.MEMORY).flatMap(MemoryPressure::report);
    }

    private static Stream<Finding> report(Impact impact) {
        String process = impact.main(Blame::culprit);
        return impact.report(
                FindingThresholds.NOTABLE_STALL,
                impact.victims() + " waited " + impact.amount() + " for memory in " + process + ".",
                impact.sentence("The time went on", blame -> blame.direct().detail())
                        + confirmation(impact.summary(), process),
                "Raise the memory limit (memory.high, memory.max) or add memory, or make the process use less."
                        + " A larger heap or more CPUs will not help.");
    }

    private static String confirmation(Summary summary, String process) {
        return summary.analysis().graph().hosts().stream()
                .flatMap(host -> host.kernel().threads().stream()
                        .filter(thread -> thread.memoryStalls() != null
                                && thread.processName().equals(process))
                        .flatMap(thread ->
                                host.cgroups().holding(thread.process().pid())))
                .filter(group ->
                        group.memory().limitEvents() > 0 || group.memory().majorFaults() > 0)
                .max(Comparator.comparingLong(
                                (CgroupLog.Group group) -> group.memory().limitEvents())
                        .thenComparing(CgroupLog.Group::name))
                .map(group -> " The kernel confirms it: the cgroup " + group.name()
                        + (group.memory().limit() == 0
                                ? ""
                                : ", limited to " + Words.size(group.memory().limit()) + ",")
                        + " reached a limit " + Words.count(group.memory().limitEvents(), "time") + " and had "
                        + Words.count(group.memory().majorFaults(), "major fault") + ".")
                .orElse("");
    }
}
