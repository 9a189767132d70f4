package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports a process that has nothing to do with the service, and took the CPU from its requests. */
final class NoisyNeighbour implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        return Impact.of(summary, "noisy-neighbour", Delay.NEIGHBOUR)
                .byCulprit()
                .flatMap(neighbour -> neighbour.report(
                        FindingThresholds.NOTABLE,
                        neighbour.main(Blame::culprit) + " took the CPU from requests for " + neighbour.amount() + ".",
                        "Threads on their paths were runnable while that process had the CPU that they were queued on.",
                        "Move " + neighbour.main(Blame::culprit)
                                + " to other CPUs or another host, or lower its weight (cpu.weight, nice)."));
    }
}
