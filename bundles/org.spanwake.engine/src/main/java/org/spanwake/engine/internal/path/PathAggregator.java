package org.spanwake.engine.internal.path;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;

/**
 * Makes every total of a path. A stretch that the waiters for a lock have in common is added up once, so the time for a
 * long wait grows with the logarithm of its length. Only one thread at a time may use an aggregator.
 */
public final class PathAggregator<S extends PathSum<S>> {
    private final MergedGraph graph;
    private final Supplier<S> emptySum;
    private final LockLaneTotals<S> locks;
    private final PathCursor sharing;
    private final PathCursor plain;

    /** The shared sums of a fair lock's queue that the cursor has just passed over, each with the hop of its wait. */
    private final List<Map.Entry<S, Integer>> passed = new ArrayList<>();

    private int span;

    public PathAggregator(MergedGraph graph, Supplier<S> emptySum) {
        this.graph = graph;
        this.emptySum = emptySum;
        locks = new LockLaneTotals<>(graph, emptySum);
        FairQueueTotals<S> queues = new FairQueueTotals<>(graph, emptySum);
        sharing = new PathCursor(
                graph,
                (lane, node, from, hop) ->
                        queues.skip(lane, node, from, span, shared -> passed.add(Map.entry(shared, hop))));
        plain = new PathCursor(graph);
    }

    /** The total of a span's path. It is quickest to ask for spans in the order of their starts. */
    public S sum(int ofSpan) {
        return sum(ofSpan, Long.MIN_VALUE, Long.MAX_VALUE);
    }

    /** The total of the part of a span's path between two times. */
    public S sum(int ofSpan, long from, long to) {
        S sum = emptySum.get();
        return addSharing(sum, ofSpan, sharing.walk(ofSpan, from, to))
                ? sum
                : addPlainly(emptySum.get(), plain.walk(ofSpan, from, to));
    }

    /** The total of the path of a span's thread between two times, whatever that thread worked for. */
    public S sumOfThread(int ofSpan, long from, long to) {
        S sum = emptySum.get();
        Lane thread = graph.laneOf(ofSpan);
        return addSharing(sum, ofSpan, sharing.walk(thread, from, to))
                ? sum
                : addPlainly(emptySum.get(), plain.walk(thread, from, to));
    }

    /**
     * Gives up where a detour leads into a circle, because the threads that it left out might have closed it sooner.
     */
    private boolean addSharing(S sum, int ofSpan, PathCursor piece) {
        span = ofSpan;
        locks.makeRoom(graph.spans().start(span));
        for (passed.clear(); piece.next(); ) {
            if (piece.isCircular() && piece.isOnDetour()) {
                return false;
            } else if (!passed.isEmpty()) {
                passed.forEach(shared -> sum.addShared(shared.getKey(), piece, shared.getValue()));
                passed.clear();
            }
            if (!locks.skip(piece, span, sum)) {
                sum.add(piece);
            }
        }
        return true;
    }

    /** Adds every piece that a cursor has left, sharing nothing. */
    public static <S extends PathSum<S>> S addPlainly(S sum, PathCursor piece) {
        while (piece.next()) {
            sum.add(piece);
        }
        return sum;
    }
}
