package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports requests that waited inside a dependency for what it did or held for other requests. */
final class DependencyLock implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        return Impact.of(summary, "dependency-lock", Delay.DEPENDENCY_LOCK)
                .byCulprit()
                .flatMap(lock -> lock.report(
                        FindingThresholds.NOTABLE,
                        lock.waited("inside " + lock.main(Blame::culprit)
                                + lock.clause(
                                        "for calls from", blame -> blame.site().frame()) + lock.heldBy("behind")),
                        "The server took up or went on with their calls only when another connection's work"
                                + " let it, as with a row lock or a single thread. " + lock.holders(),
                        "Shorten the holder's transaction or command, and make no other calls while it is open."));
    }
}
