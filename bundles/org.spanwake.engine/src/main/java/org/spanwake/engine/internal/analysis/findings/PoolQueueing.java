package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports requests whose tasks waited for a worker thread or an event loop. */
final class PoolQueueing implements Rule {
    static final String UNBLOCK_THE_LOOP = "Move computations and blocking calls off the loop, to a pool of threads or"
            + " processes, or use a client that does not block. If all tasks are short, run more loops.";

    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, "pool-queueing", Delay.QUEUE);
        if (impact.isMostly(Blame::detail, Lane.EVENT_LOOP)) {
            return impact.report(
                    FindingThresholds.NOTABLE,
                    impact.waited("for an event loop" + impact.heldBy("blocked by")),
                    "A task was ready, and its event loop, which runs one at a time, was not free."
                            + impact.sentence("The loop's thread was", Blame::culprit) + " " + impact.holders(),
                    UNBLOCK_THE_LOOP);
        }
        return impact.report(
                FindingThresholds.NOTABLE,
                impact.waited("for a worker thread" + impact.inFrame() + impact.heldBy("held by")),
                "A task was ready, and the thread that later ran it was not free."
                        + impact.sentence("The workers were", Blame::culprit) + " " + impact.holders(),
                "Give the pool more threads, shorten its tasks, or give slow tasks a pool of their own. Never"
                        + " block an event loop.");
    }
}
