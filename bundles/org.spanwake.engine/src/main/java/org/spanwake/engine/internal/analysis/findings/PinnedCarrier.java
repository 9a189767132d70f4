package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports virtual threads and goroutines that were ready while others were asleep on the carriers. */
final class PinnedCarrier implements Rule {
    static final String ADVICE =
            "Do not block inside native code or a class initialiser. Before JDK 24, do not block inside"
                    + " synchronized either: use a ReentrantLock. Move long file operations to platform threads.";

    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, "pinned-carrier", Delay.PINNED_CARRIER);
        return impact.report(
                FindingThresholds.NOTABLE,
                impact.waited("for a " + impact.main(Blame::detail) + " in " + impact.main(Blame::culprit)
                        + " that was pinned" + impact.heldBy("held by")),
                "A virtual thread or goroutine was ready, and another was blocked without giving up its carrier. "
                        + impact.holders(),
                ADVICE);
    }
}
