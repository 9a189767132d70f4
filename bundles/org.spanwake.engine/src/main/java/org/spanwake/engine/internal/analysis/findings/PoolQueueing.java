package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports requests whose tasks waited for a worker thread. */
final class PoolQueueing implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, "pool-queueing", Delay.QUEUE);
        return impact.report(
                FindingThresholds.NOTABLE,
                impact.waited("for a worker thread" + impact.heldBy("held by")),
                "A task was ready, and the thread that later ran it was not free."
                        + impact.sentence("The workers were", Blame::culprit) + " " + impact.holders(),
                "Give the pool more threads, shorten its tasks, or give slow tasks a pool of their own. Never"
                        + " block an event loop.");
    }
}
