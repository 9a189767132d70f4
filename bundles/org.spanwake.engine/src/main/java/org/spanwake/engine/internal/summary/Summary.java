package org.spanwake.engine.internal.summary;

import java.util.List;
import java.util.function.IntPredicate;
import org.spanwake.engine.internal.analysis.Analysis;

/**
 * The latency of a recording's requests.
 *
 * @param operations by their total time, largest first
 * @param slowest the roots of the slowest whole requests, slowest first
 * @param cutRequests how many requests lack a start or an end, and so are in no other figure
 * @param covers which requests it was asked to sum
 */
public record Summary(
        Analysis analysis,
        List<Operation> operations,
        Tally all,
        Tally slow,
        Examples examples,
        List<Integer> slowest,
        long cutRequests,
        IntPredicate covers) {
    public long spanCount() {
        return analysis.tree()
                .inOrder()
                .map(analysis.tree()::root)
                .filter(covers)
                .count();
    }
}
