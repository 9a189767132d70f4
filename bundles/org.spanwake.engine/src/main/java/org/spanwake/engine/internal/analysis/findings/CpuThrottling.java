package org.spanwake.engine.internal.analysis.findings;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.graph.CpuLimit;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.model.CgroupNames;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.path.Reason;
import org.spanwake.engine.internal.text.Words;

/** Reports a process that ran out of its cgroup's CPU quota. */
final class CpuThrottling implements Rule {
    private static final String ID = "cpu-throttling";
    private static final String ADVICE =
            "Raise or remove the limit (cpu.max, or the container's CPU limit), or run fewer threads under it.";

    @Override
    public Stream<Finding> apply(Summary summary) {
        List<Finding> findings = new ArrayList<>();
        Set<CgroupLog.Group> reported = new HashSet<>();
        for (Impact impact :
                Impact.of(summary, ID, Delay.THROTTLING).byCulprit().toList()) {
            List<CgroupLog.Group> cgroups = cgroups(impact);
            report(impact, cgroups).forEach(finding -> {
                findings.add(finding);
                reported.addAll(cgroups);
            });
        }
        for (Host host : summary.analysis().graph().hosts()) {
            host.cgroups().groups().stream()
                    .filter(cgroup -> cgroup.wasThrottled() && !reported.contains(cgroup) && hasSpans(host, cgroup))
                    .forEach(cgroup -> findings.add(countersOnly(summary, cgroup)));
        }
        return findings.stream();
    }

    /** The cgroups whose limits apply to an impact's culprit, the one that was throttled longest first. */
    private static List<CgroupLog.Group> cgroups(Impact impact) {
        String label = impact.main(Blame::culprit);
        return impact.summary().analysis().graph().limits().stream()
                .filter(limit -> limit.label().equals(label))
                .flatMap(limit -> limit.cgroups().stream())
                .distinct()
                .sorted(Comparator.comparingLong(
                                (CgroupLog.Group cgroup) -> -cgroup.cpu().throttledNanos())
                        .thenComparing(CgroupLog.Group::name))
                .toList();
    }

    private static Stream<Finding> report(Impact impact, List<CgroupLog.Group> cgroups) {
        String evidence = impact.isMostly(Blame::detail, Reason.MEASURED)
                ? "This time is measured, by probes on the kernel's throttling."
                : "This time is inferred from idle CPUs and the limit's period timer.";
        return impact.report(
                FindingThresholds.NOTABLE_THROTTLING,
                "A CPU limit on " + impact.main(Blame::culprit) + " held requests for " + impact.amount() + ".",
                "Its threads were runnable, but got no CPU until their quota was refilled. " + evidence
                        + cgroups.stream().map(cgroup -> " " + counters(cgroup)).collect(Collectors.joining()),
                ADVICE + (cgroups.isEmpty() ? " nr_throttled in the cgroup's cpu.stat confirms it." : ""));
    }

    private static boolean hasSpans(Host host, CgroupLog.Group cgroup) {
        return host.kernel().threads().stream()
                .anyMatch(thread -> cgroup.threads().get(thread.firstCarrier())
                        && host.owners().of(thread.index()).size() > 1);
    }

    /** The finding for a cgroup whose throttling is hardly on the requests' paths, or could not be found there. */
    private static Finding countersOnly(Summary summary, CgroupLog.Group cgroup) {
        Set<String> labels = summary.analysis().graph().limits().stream()
                .filter(limit -> limit.cgroups().contains(cgroup))
                .map(CpuLimit::label)
                .collect(Collectors.toSet());
        Impact found = Impact.of(summary, ID, Delay.THROTTLING).where(blame -> labels.contains(blame.culprit()));
        long unclear = Impact.of(summary, ID, Delay.UNCLEAR_CPU_WAIT)
                .where(blame -> cgroup.contains(blame.culprit()))
                .nanos();
        boolean often = cgroup.cpu().throttledPeriods()
                >= FindingThresholds.NOTABLE * cgroup.cpu().periods();
        Finding finding = found.finding(
                "The kernel throttled " + CgroupNames.title(cgroup) + ", which serves requests.",
                counters(cgroup) + " Throttling is known to have held requests for " + found.amount() + "."
                        + (unclear == 0
                                ? ""
                                : " It may also explain " + Words.duration(unclear) + " of their waits for a CPU."),
                ADVICE);
        return often && unclear > 0 ? finding.with(Finding.Severity.WARNING) : finding;
    }

    private static String counters(CgroupLog.Group cgroup) {
        CgroupLog.Cpu cpu = cgroup.cpu();
        String quota = cpu.quota() == 0 ? "" : ", limited to " + Words.percent(cpu.quota()) + " of a CPU,";
        Instant lifted = Instant.ofEpochSecond(0, cpu.lifted()).truncatedTo(ChronoUnit.SECONDS);
        if (!cgroup.wasThrottled()) {
            return "The cgroup " + cgroup.name() + quota + " did not reach its limit.";
        }
        return "By the kernel's counters, the cgroup " + cgroup.name() + quota + " was throttled in "
                + Words.number(cpu.throttledPeriods()) + " of " + Words.count(cpu.periods(), "period")
                + ", for " + Words.duration(cpu.throttledNanos()) + " summed over CPUs."
                + (cpu.lifted() == 0 ? "" : " The limit was gone by " + lifted + ".");
    }
}
