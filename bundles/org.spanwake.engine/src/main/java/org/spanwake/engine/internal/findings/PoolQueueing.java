package org.spanwake.engine.internal.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.summary.Delay;
import org.spanwake.engine.internal.summary.Summary;

/** A request's tasks waited for a worker thread. */
final class PoolQueueing implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, Delay.QUEUE);
        return impact.report(
                Impact.NOTABLE,
                "pool-queueing",
                "Tasks waited for a worker thread for " + impact.amount() + ".",
                "A request had handed out a task, and the thread"
                        + " that later ran it was not free. The workers were "
                        + impact.culprits(Delay.QUEUE) + ".",
                "Give the pool more threads, shorten its tasks, or give slow tasks a pool of their own.");
    }
}
