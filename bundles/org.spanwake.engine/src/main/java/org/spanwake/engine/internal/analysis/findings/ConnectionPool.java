package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports requests that waited for a connection of a pool. */
final class ConnectionPool implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        return Impact.of(summary, "connection-pool", Delay.POOL)
                .byCulprit()
                .flatMap(pool -> pool.report(
                        FindingThresholds.NOTABLE,
                        pool.waited("for a connection to " + pool.main(Blame::culprit) + pool.inFrame()
                                + pool.heldBy("held by")),
                        "Each waiter went on to use the connection that another request had just given up. "
                                + pool.holders(),
                        "Hold connections for less time, give the slow requests a pool of their own, or enlarge"
                                + " the pool if the server has room. A timeout on borrowing makes requests fail"
                                + " instead of queueing."));
    }
}
