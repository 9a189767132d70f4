package org.spanwake.engine.internal.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.summary.Delay;
import org.spanwake.engine.internal.summary.Summary;

/** A process ran out of its cgroup's CPU quota. */
final class CpuThrottling implements Rule {
    /** Nobody means to be throttled, so little of it is worth a word. */
    private static final double NOTABLE = 0.02;

    @Override
    public Stream<Finding> apply(Summary summary) {
        return Impact.byCulprit(summary, Delay.THROTTLING)
                .flatMap(limit -> limit.getValue()
                        .report(
                                NOTABLE,
                                "cpu-throttling",
                                "A CPU limit on " + limit.getKey() + " held requests for "
                                        + limit.getValue().amount() + ".",
                                "Its threads were runnable, but got no CPU until"
                                        + " their quota was refilled. This is inferred from idle"
                                        + " CPUs and the limit's period timer; the kernel has no event for it.",
                                "Raise or remove the limit (cpu.max, or the"
                                        + " container's CPU limit), or run fewer threads under it."
                                        + " nr_throttled in the cgroup's cpu.stat confirms it."));
    }
}
