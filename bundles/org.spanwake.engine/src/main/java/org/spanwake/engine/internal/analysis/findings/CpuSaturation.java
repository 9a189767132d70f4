package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports requests that competed with each other, or with the rest of their service, for too few CPUs. */
final class CpuSaturation implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, "cpu-saturation", Delay.CPU_QUEUE);
        // The slowest requests of any busy host are those that happened to queue.
        boolean warns = impact.share(summary.all()) >= FindingThresholds.NOTABLE_CPU_QUEUE
                || summary.slow().meanPerRequest(impact.in(summary.slow())) >= FindingThresholds.ORDINARY;
        return impact.report(
                        FindingThresholds.NOTABLE_CPU_QUEUE,
                        "Requests queued for a CPU behind the service's own work for " + impact.amount() + ".",
                        "Their threads were runnable while their CPU ran the service, a caller or a dependency: "
                                + impact.list(Blame::culprit) + ".",
                        "Give the service more CPUs, admit fewer requests at once, or make them cheaper.")
                .map(finding -> warns ? finding : finding.with(Finding.Severity.INFO));
    }
}
