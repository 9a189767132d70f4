package org.spanwake.engine.internal.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.summary.Delay;
import org.spanwake.engine.internal.summary.Summary;

/** Requests competed with each other, or with their own process, for too few CPUs. */
final class CpuSaturation implements Rule {
    /** Some queueing for a CPU is the price of using it well. */
    private static final double NOTABLE = 0.25;

    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, Delay.CPU_QUEUE);
        return impact.report(
                NOTABLE,
                "cpu-saturation",
                "Requests queued for a CPU behind the service's own work for " + impact.amount() + ".",
                "Threads of " + impact.culprits(Delay.CPU_QUEUE) + " were runnable while their CPU ran another request"
                        + " or another thread of the same process.",
                "Give the service more CPUs, admit fewer requests at once, or make them cheaper.");
    }
}
