package org.spanwake.engine.internal.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.summary.Delay;
import org.spanwake.engine.internal.summary.Summary;

/** Another process, which served no request, had the CPU. */
final class NoisyNeighbour implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        return Impact.byCulprit(summary, Delay.NEIGHBOUR)
                .flatMap(neighbour -> neighbour
                        .getValue()
                        .report(
                                Impact.NOTABLE,
                                "noisy-neighbour",
                                neighbour.getKey() + " took the CPU from requests for "
                                        + neighbour.getValue().amount() + ".",
                                "Threads on their paths were runnable while that"
                                        + " process had the CPU that they were queued on.",
                                "Move " + neighbour.getKey()
                                        + " to other CPUs or another host, or lower its weight (cpu.weight, nice)."));
    }
}
