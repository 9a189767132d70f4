package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports time that the recording cannot explain, for any reason other than lost events. */
final class UnknownTime implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, "unknown-time", Delay.UNKNOWN);
        return impact.report(
                FindingThresholds.NOTABLE,
                "The recording cannot explain " + impact.amount() + ".",
                "The reasons: " + impact.list(Blame::culprit) + ". Other causes may be larger than they seem.",
                remedy(summary) + "'spanwake check' says what the recording lacks, and how to record that.");
    }

    /** What to do about those reasons that have a remedy of their own, in sentences that each end in a space. */
    static String remedy(Summary summary) {
        Impact outside = Impact.of(summary, "", Delay.UNKNOWN)
                .where(blame -> blame.culprit().equals(UnknownReason.BEFORE_TRACE.description())
                        || blame.culprit().equals(UnknownReason.AFTER_TRACE.description()));
        boolean virtual = summary.analysis().counters().get(Counter.SPANS_ON_VIRTUAL_THREADS) > 0;
        return (virtual
                        ? "Some spans ran where their switches were not recorded. In Java, add Spanwake's agent or"
                                + " use platform threads. In Python, use asyncio's own loop in place of uvloop. "
                        : "")
                + (outside.nanos() > 0
                        ? "The kernel trace covers less time than the spans: copy all its files, and give a snapshot"
                                + " kernel buffers that reach as far back as its user-space ones. "
                        : "");
    }
}
