package org.spanwake.engine.internal.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.summary.Delay;
import org.spanwake.engine.internal.summary.Summary;

/** A runtime stopped all of a process's threads. */
final class GcPause implements Rule {
    private static final double NOTABLE = 0.05;

    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, Delay.PAUSE);
        return impact.report(
                NOTABLE,
                "gc-pause",
                "Stop-the-world pauses held requests for " + impact.amount() + ".",
                "Their threads waited at a safepoint for the VM Thread of " + impact.culprits(Delay.PAUSE)
                        + ". That is usually a garbage collection.",
                "See which operation it was with -Xlog:safepoint,gc. Allocate"
                        + " less, enlarge the heap, or use a concurrent collector.");
    }
}
