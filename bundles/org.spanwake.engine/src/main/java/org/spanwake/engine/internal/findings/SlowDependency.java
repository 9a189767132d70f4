package org.spanwake.engine.internal.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.summary.Delay;
import org.spanwake.engine.internal.summary.Summary;

/** Requests waited for the replies of another process. */
final class SlowDependency implements Rule {
    /** Calling others is what services do, so only a callee that dominates, or makes the tail, is reported. */
    private static final double NOTABLE = 0.5;

    @Override
    public Stream<Finding> apply(Summary summary) {
        return Impact.byCulprit(summary, Delay.DEPENDENCY).flatMap(callee -> {
            String name = callee.getKey().isEmpty() ? "an unidentified peer" : callee.getKey();
            return callee.getValue()
                    .report(
                            NOTABLE,
                            "slow-dependency",
                            "Requests waited for replies from " + name + " for "
                                    + callee.getValue().amount() + ".",
                            "A thread on their paths slept until a packet from there arrived.",
                            "The path of an example shows what " + name
                                    + " was doing, if its host was traced; if not, record that"
                                    + " host too. Otherwise call it less often, or in parallel.");
        });
    }
}
