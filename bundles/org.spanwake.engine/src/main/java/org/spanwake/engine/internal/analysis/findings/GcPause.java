package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports stop-the-world pauses, in which a runtime stopped all of a process's threads. */
final class GcPause implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, "gc-pause", Delay.PAUSE);
        return impact.report(
                FindingThresholds.NOTABLE_STALL,
                "Stop-the-world pauses held requests for " + impact.amount() + ".",
                "Their threads waited at a safepoint for the VM Thread of " + impact.list(Blame::culprit)
                        + ". That is usually a garbage collection."
                        + impact.sentence("Meanwhile the runtime", Impact::meanwhile),
                "See which operation it was with -Xlog:safepoint,gc. Allocate less, enlarge the heap, or use a"
                        + " concurrent collector.");
    }
}
