package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports virtual threads and goroutines that were ready while others were running on all carriers. */
final class CarrierShortage implements Rule {
    static final String ADVICE =
            "If CPUs are idle, raise jdk.virtualThreadScheduler.parallelism in Java, or GOMAXPROCS in Go. Otherwise"
                    + " add CPUs or compute less. Java never takes a carrier from a thread that computes, so move"
                    + " long computations to a pool of platform threads.";

    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, "carrier-shortage", Delay.CARRIER);
        return impact.report(
                FindingThresholds.NOTABLE,
                impact.waited("for a " + impact.main(Blame::detail) + " in " + impact.main(Blame::culprit)
                        + impact.heldBy("held by")),
                "A virtual thread or goroutine was ready, and the runtime was running as many others as it may. "
                        + impact.holders(),
                ADVICE);
    }
}
