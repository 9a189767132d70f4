package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports waits for a CPU that may be throttling or may be the fault of other processes. */
final class UnclearCpuWait implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, "unclear-cpu-wait", Delay.UNCLEAR_CPU_WAIT);
        return impact.report(
                FindingThresholds.NOTABLE,
                impact.waited("for a CPU, and the recording cannot tell a CPU limit from a neighbour"),
                "Their threads were runnable while the CPU ran " + impact.list(Blame::detail)
                        + ". A throttled thread looks the same, and the timers neither show nor rule out a limit.",
                "Record again with 'spanwake record' as root, which measures throttling. Or see whether nr_throttled"
                        + " grows in the cpu.stat of the service's cgroup, and of those above it.");
    }
}
