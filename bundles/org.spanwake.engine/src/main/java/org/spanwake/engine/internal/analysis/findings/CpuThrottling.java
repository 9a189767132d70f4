package org.spanwake.engine.internal.analysis.findings;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.text.Words;

/** Reports a process that ran out of its cgroup's CPU quota. */
final class CpuThrottling implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        return Impact.of(summary, "cpu-throttling", Delay.THROTTLING)
                .byCulprit()
                .flatMap(CpuThrottling::report);
    }

    private static Stream<Finding> report(Impact impact) {
        String label = impact.main(Blame::culprit);
        Optional<String> confirmation = impact.summary().analysis().graph().limits().stream()
                .filter(limit -> limit.label().equals(label))
                .flatMap(limit -> Stream.ofNullable(limit.cgroup()))
                .max(Comparator.comparingLong(CgroupLog.Group::throttledNanos).thenComparing(CgroupLog.Group::name))
                .map(CpuThrottling::confirmation);
        return impact.report(
                FindingThresholds.NOTABLE_THROTTLING,
                "A CPU limit on " + label + " held requests for " + impact.amount() + ".",
                "Its threads were runnable, but got no CPU until their quota was refilled. "
                        + confirmation.orElse("This is inferred from idle CPUs and the limit's period timer;"
                                + " the kernel has no event for it."),
                "Raise or remove the limit (cpu.max, or the container's CPU limit), or run fewer threads under it."
                        + (confirmation.isPresent() ? "" : " nr_throttled in the cgroup's cpu.stat confirms it."));
    }

    private static String confirmation(CgroupLog.Group group) {
        String quota = group.quota() == 0 ? "" : ", limited to " + Words.percent(group.quota()) + " of a CPU,";
        Instant lifted = Instant.ofEpochSecond(0, group.lifted()).truncatedTo(ChronoUnit.SECONDS);
        return "The kernel confirms it: the cgroup " + group.name() + quota + " was throttled in "
                + Words.number(group.throttledPeriods()) + " of " + Words.count(group.periods(), "period")
                + ", for " + Words.duration(group.throttledNanos()) + " summed over CPUs."
                + (group.lifted() == 0 ? "" : " The limit was gone by " + lifted + ".");
    }
}
