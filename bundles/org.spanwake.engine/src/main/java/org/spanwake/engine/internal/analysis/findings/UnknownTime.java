package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports time that the recording cannot explain, for any reason other than lost events. */
final class UnknownTime implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, "unknown-time", Delay.UNKNOWN);
        boolean virtual = summary.analysis().counters().get(Counter.SPANS_ON_VIRTUAL_THREADS) > 0;
        String virtualAdvice = "Spans on virtual threads cannot be followed: run the service on platform threads for a"
                + " recording. ";
        String advice = "'spanwake check' prints the lttng commands that would mend the next recording. A snapshot"
                + " needs kernel buffers that reach as far back as its user-space ones.";
        return impact.report(
                FindingThresholds.NOTABLE,
                "The recording cannot explain " + impact.amount() + ".",
                "The reasons: " + impact.list(Blame::culprit) + ". Other causes may be larger than they seem.",
                virtual ? virtualAdvice + advice : advice);
    }
}
