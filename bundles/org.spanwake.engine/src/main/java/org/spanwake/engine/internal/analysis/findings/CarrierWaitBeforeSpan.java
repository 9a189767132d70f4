package org.spanwake.engine.internal.analysis.findings;

import java.util.Optional;
import org.spanwake.engine.internal.analysis.summary.GroupTotals;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/**
 * The wait of new virtual threads or goroutines for their first carrier. A server starts one for each request, so it
 * comes before the request's first span.
 *
 * @param delay whether the carriers were mostly busy or pinned
 * @param clause words that follow "waited"
 */
record CarrierWaitBeforeSpan(Delay delay, String clause) {
    /** Empty unless that was most of the {@code nanos} that some requests waited before their spans. */
    static Optional<CarrierWaitBeforeSpan> of(GroupTotals waits, long nanos) {
        long all = waits.blamedOn(blame -> true);
        if (2 * all <= nanos) {
            return Optional.empty();
        }
        boolean pinned = 2 * waits.blamedOn(blame -> blame.delay() == Delay.PINNED_CARRIER) > all;
        String holder = WaitsBeforeSpans.mostOf(waits.by(blame -> true, Blame::holder), all);
        String frame = WaitsBeforeSpans.mostOf(
                waits.by(blame -> true, blame -> blame.site().holderFrame()), all);
        String clause = "for a "
                + waits.by(blame -> true, Blame::detail).keySet().iterator().next() + (pinned ? " that was pinned" : "")
                + (holder.isEmpty() ? "" : ", held by " + holder + (frame.isEmpty() ? "" : " in " + frame));
        return Optional.of(new CarrierWaitBeforeSpan(pinned ? Delay.PINNED_CARRIER : Delay.CARRIER, clause));
    }

    String advice() {
        return delay == Delay.PINNED_CARRIER ? PinnedCarrier.ADVICE : CarrierShortage.ADVICE;
    }
}
