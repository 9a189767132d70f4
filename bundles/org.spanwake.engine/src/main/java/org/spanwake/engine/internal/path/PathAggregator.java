package org.spanwake.engine.internal.path;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.spanwake.engine.internal.graph.MergedGraph;

/**
 * Adds a span's path up into a {@link PathSum}. A stretch that the waiters for a lock have in common is added up once,
 * so the time for a long wait grows with the logarithm of its length. Not thread-safe.
 */
public final class PathAggregator<S extends PathSum<S>> {
    private final MergedGraph graph;
    private final Supplier<S> emptySum;
    private final LockLaneTotals<S> locks;
    private final PathCursor sharingCursor;
    private final PathCursor plainCursor;

    /** The sums of a fair lock's queue that the cursor has just skipped, each with the hop of its wait. */
    private final List<Map.Entry<S, Integer>> skippedSums = new ArrayList<>();

    /** The span that is being summed. */
    private int span;

    public PathAggregator(MergedGraph graph, Supplier<S> emptySum) {
        this.graph = graph;
        this.emptySum = emptySum;
        locks = new LockLaneTotals<>(graph, emptySum);
        FairQueueTotals<S> queues = new FairQueueTotals<>(graph, emptySum);
        PathCursor.Shortcuts skipQueues = (lane, node, from, hop) ->
                queues.skip(lane, node, from, span, shared -> skippedSums.add(Map.entry(shared, hop)));
        sharingCursor = new PathCursor(graph, skipQueues);
        plainCursor = new PathCursor(graph);
        sharingCursor.everyInferredSpan = emptySum.get().needsEveryInferredSpan();
    }

    /** The total of a span's path. It is quickest to ask for spans in the order of their starts. */
    public S sum(int ofSpan) {
        return sum(ofSpan, Long.MIN_VALUE, Long.MAX_VALUE);
    }

    /** The total of the part of a span's path between two times. */
    public S sum(int ofSpan, long from, long to) {
        return sum(ofSpan, cursor -> cursor.walk(ofSpan, from, to));
    }

    /** The total of the path of a span's thread between two times, whatever that thread worked for. */
    public S sumOfThread(int ofSpan, long from, long to) {
        return sum(ofSpan, cursor -> cursor.walk(graph.laneOf(ofSpan), from, to));
    }

    private S sum(int ofSpan, UnaryOperator<PathCursor> startWalk) {
        span = ofSpan;
        locks.evict(graph.spans().start(span));
        skippedSums.clear();
        S sum = emptySum.get();
        PathCursor cursor = startWalk.apply(sharingCursor);
        while (cursor.next()) {
            if (cursor.isCircular() && cursor.chain().onDetour) {
                // The threads that the detour left out might have closed the circle sooner, so start again without it.
                return addPlainly(emptySum.get(), startWalk.apply(plainCursor));
            } else if (!skippedSums.isEmpty()) {
                skippedSums.forEach(shared -> sum.addShared(shared.getKey(), cursor, shared.getValue()));
                skippedSums.clear();
            }
            if (!locks.skip(cursor, span, sum)) {
                sum.add(cursor);
            }
        }
        return sum;
    }

    /** Adds a cursor's remaining pieces one by one, with no shared sums. */
    public static <S extends PathSum<S>> S addPlainly(S sum, PathCursor cursor) {
        while (cursor.next()) {
            sum.add(cursor);
        }
        return sum;
    }
}
