package org.spanwake.engine.internal.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.summary.Delay;
import org.spanwake.engine.internal.summary.Summary;

/** The recording cannot tell where much of the time went, though it lost no events. */
final class UnknownTime implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, Delay.UNKNOWN);
        return impact.report(
                Impact.NOTABLE,
                "unknown-time",
                "The recording cannot explain " + impact.amount() + ".",
                "The reasons: " + impact.culprits(Delay.UNKNOWN) + ". Other causes may be larger than they seem.",
                "'spanwake check' prints the lttng commands that would mend the next recording. A snapshot needs kernel"
                        + " buffers that reach as far back as its user-space ones.");
    }
}
