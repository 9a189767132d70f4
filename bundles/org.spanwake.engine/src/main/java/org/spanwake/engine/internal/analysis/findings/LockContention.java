package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports requests that waited for locks. */
final class LockContention implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, "lock-contention", Delay.LOCK);
        String lock = impact.main(Blame::culprit);
        boolean mostly = !lock.isEmpty() && impact.isMostly(Blame::culprit, lock);
        boolean withoutSpan = 2 * impact.where(Blame::isHeldWithoutSpan).nanos() > impact.nanos();
        String spanless = " A holder with no span is background work or an unsampled request."
                + (mostly ? "" : " A latch that such a thread opens looks the same as a lock.");
        // A kind with no class, such as a socket, is no kind of lock.
        String kind = impact.only(blame -> blame.site().awaited().lockClass().isEmpty()
                ? ""
                : blame.site().awaited().kind());
        return impact.report(
                FindingThresholds.NOTABLE,
                impact.waited(
                        "for " + (kind.isEmpty() ? "a lock" : kind) + impact.inFrame() + impact.heldBy("held by")),
                impact.holders()
                        + impact.sentence(
                                "The lock's class is",
                                blame -> blame.site().awaited().lockClass())
                        + (mostly ? " Most of the waiting is on " + lock + "." : "")
                        + (withoutSpan ? spanless : ""),
                "Do less while the lock is held, or split it. The path of an example shows what each"
                        + " holder was doing.");
    }
}
