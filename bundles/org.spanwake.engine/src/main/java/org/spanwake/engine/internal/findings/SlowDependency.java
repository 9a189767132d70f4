package org.spanwake.engine.internal.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.summary.Operation;
import org.spanwake.engine.internal.summary.Summary;
import org.spanwake.engine.internal.summary.Tally;
import org.spanwake.engine.internal.text.Words;

/** Requests waited for the replies of another server. */
final class SlowDependency implements Rule {
    private static final double NOTABLE = 0.3;

    /** Calling others is what services do, so only a callee that dominates, or makes the tail, is warned of. */
    private static final double DOMINANT = 0.5;

    @Override
    public Stream<Finding> apply(Summary summary) {
        return Impact.byCulprit(summary, Delay.DEPENDENCY).flatMap(SlowDependency::report);
    }

    private static Stream<Finding> report(Impact callee) {
        String known = callee.main(Blame::culprit);
        String name = known.isEmpty() ? "an unidentified peer" : known;
        String doing = callee.sentence("Meanwhile it", Impact::meanwhile);
        long inFlight = callee.where(blame -> blame.delay() == Delay.IN_FLIGHT).nanos();
        String flight = inFlight < Impact.NOTABLE * callee.nanos()
                ? ""
                : " Packets were on their way for " + Words.duration(inFlight) + " of that time.";
        return callee.report(
                        NOTABLE,
                        callee.victims() + " waited " + callee.amount() + " for replies from " + name + ".",
                        callee.sentence(
                                        "The calls were",
                                        blame -> blame.direct().detail())
                                + doing
                                + flight,
                        (doing.isEmpty()
                                        ? "Record the host of " + name + " too, to see what it was doing."
                                        : "The path of an example shows what " + name + " was doing.")
                                + " Make those calls cheaper, fewer, or parallel.")
                .map(finding -> callee.operations().anyMatch(operation -> dominates(callee, operation))
                        ? finding
                        : finding.with(Finding.Severity.INFO));
    }

    /** One cold call can be half of a small operation's time, so a share of all of it must also be long. */
    private static boolean dominates(Impact callee, Operation operation) {
        Tally all = operation.all();
        return callee.makesTail(operation)
                || (callee.share(all) >= DOMINANT
                        && (callee.share(operation.typical()) >= DOMINANT
                                || all.each(callee.in(all)) >= Impact.ORDINARY));
    }
}
