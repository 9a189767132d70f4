package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.GroupTotals;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.text.Words;

/** Reports requests that waited for the replies of another server. */
final class SlowDependency implements Rule {

    @Override
    public Stream<Finding> apply(Summary summary) {
        return Impact.of(summary, "slow-dependency", Delay.DEPENDENCY, Delay.IN_FLIGHT)
                .byCulprit()
                .flatMap(SlowDependency::report);
    }

    private static Stream<Finding> report(Impact callee) {
        String known = callee.main(Blame::culprit);
        String name = known.isEmpty() ? "an unidentified peer" : known;
        String doing = callee.sentence("Meanwhile it", Impact::meanwhile);
        long inFlight = callee.where(blame -> blame.delay() == Delay.IN_FLIGHT).nanos();
        String flight = inFlight < FindingThresholds.NOTABLE * callee.nanos()
                ? ""
                : " Packets were on their way for " + Words.duration(inFlight) + " of that time.";
        return callee.report(
                        FindingThresholds.NOTABLE_WORK,
                        callee.waited("for replies from " + name + callee.inFrame()),
                        callee.sentence("The calls were", Blame::detail) + callee.frames() + doing + flight,
                        advice(known, doing) + "Make those calls cheaper, fewer, or parallel.")
                .map(finding -> callee.operations().anyMatch(operation -> dominates(callee, operation))
                        ? finding
                        : finding.with(Finding.Severity.INFO));
    }

    private static String advice(String peer, String doing) {
        if (peer.isEmpty()) {
            return "'spanwake check' says whether the recording lacks packets or their headers. ";
        }
        return doing.isEmpty()
                ? "Record the host of " + peer + " too, to see what it was doing. "
                : "The path of an example shows what " + peer + " was doing. ";
    }

    /**
     * Whether the calls deserve a warning. Half of an operation's time is not enough, because one cold call can be that
     * much. The calls must also be long, or as large a share of typical requests or of all operations.
     */
    private static boolean dominates(Impact callee, Operation operation) {
        GroupTotals all = operation.all();
        return callee.makesTail(operation)
                || (callee.share(all) >= FindingThresholds.DOMINANT
                        && (callee.share(operation.typical()) >= FindingThresholds.DOMINANT
                                || all.meanPerRequest(callee.in(all)) >= FindingThresholds.ORDINARY
                                || callee.share(callee.summary().all()) >= FindingThresholds.DOMINANT));
    }
}
