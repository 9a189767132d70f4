package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports a kind of span whose own time is much of the critical path, where there is no kernel data. */
final class SlowSpan implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        return Impact.of(summary, "slow-span", Delay.OWN_TIME)
                .byCulprit()
                .flatMap(span -> span.report(
                        FindingThresholds.NOTABLE_WORK,
                        "Requests spent " + span.amount() + " in " + span.main(Blame::culprit) + ".",
                        "That is its time on the critical path outside its child spans, as inferred from the times of"
                                + " spans. With no kernel data, it is unknown whether it ran or waited.",
                        "Record its host with LTTng and sync events to learn why, or give it child spans."));
    }
}
