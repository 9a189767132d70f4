package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports requests that waited for a thread with no span, where the recording does not show why. */
final class ThreadWait implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Impact impact = Impact.of(summary, "thread-wait", Delay.THREAD);
        String thread = impact.main(Blame::culprit);
        boolean mostly = impact.isMostly(Blame::culprit, thread);
        return impact.report(
                FindingThresholds.NOTABLE,
                impact.waited((impact.inFrame()
                                + (mostly
                                        ? " for the thread " + thread + ", which had no span"
                                        : " for threads with no span"))
                        .strip()),
                "The recording cannot tell whether they waited for a lock, or for a result such as a future's or a"
                        + " queue's."
                        + impact.sentence("They waited for", Blame::culprit)
                        + impact.sentence("Meanwhile that thread", Impact::meanwhile)
                        + impact.sentence("It was in", blame -> blame.site().holderFrame()) + impact.frames()
                        + impact.sentence(
                                "The runtime says that they waited on",
                                blame -> blame.site().awaited().lockClass()),
                "A thread dump during such a wait shows which it is. If the thread serves unsampled requests, record"
                        + " with --unsampled. If it runs the request's tasks, pass the context on to it.");
    }
}
