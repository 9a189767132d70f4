package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports requests that waited for their interpreter's global lock. */
final class GilContention implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, "gil-contention", Delay.RUNTIME_LOCK);
        return impact.report(
                FindingThresholds.NOTABLE,
                impact.waited("for " + impact.main(Blame::culprit) + impact.heldBy("held by")),
                "Only one thread of a process runs Python at a time. A thread gives that turn up for"
                        + " each blocking call,"
                        + " and may wait 5 ms or more to get it back."
                        + impact.sentence("The waits were in", Blame::detail)
                        + " " + impact.holders(),
                "Use more processes and fewer threads. Move long computations to a pool of processes, or to a library"
                        + " that releases the GIL. More threads or CPUs for this process will not help.");
    }
}
