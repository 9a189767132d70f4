package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.text.Words;

/** Reports that the recording lost events, packets or whole streams. */
final class LostEvents implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Counters counters = summary.analysis().counters();
        if (!counters.hasDataLoss()) {
            return Stream.empty();
        }
        long discarded = counters.get(Counter.DISCARDED_EVENTS);
        long packets = counters.get(Counter.MISSING_PACKETS) + counters.get(Counter.DAMAGED_PACKETS);
        long streams = counters.get(Counter.MISSING_STREAMS);
        String lost = Stream.of(
                        discarded == 0 ? "" : Words.count(discarded, "event"),
                        packets == 0 ? "" : Words.count(packets, "packet"),
                        streams == 0 ? "" : Words.count(streams, "stream"))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(" and "));
        Impact impact = Impact.of(summary, "lost-events", Delay.LOST_EVENTS);
        Finding finding = impact.finding(
                "The recording lost " + lost
                        + (impact.nanos() == 0 ? "." : ", which leaves " + impact.amount() + " unknown."),
                Words.number(summary.all().touchedByLoss()) + " of "
                        + Words.count(summary.all().requests(), "request")
                        + " are touched and flagged. Other causes may be larger than they seem.",
                discarded + counters.get(Counter.MISSING_PACKETS) > 0
                        ? "Record again with larger buffers ("
                                + summary.analysis().tracer().largerBuffers().get(0)
                                + "), and copy a trace only after its session has stopped."
                        : "Copy the recording again, with all its files, after its session has stopped.");
        // A loss hides time that is not counted here, so it always warns.
        return Stream.of(
                finding.severity() == Finding.Severity.INFO ? finding.with(Finding.Severity.WARNING) : finding);
    }
}
