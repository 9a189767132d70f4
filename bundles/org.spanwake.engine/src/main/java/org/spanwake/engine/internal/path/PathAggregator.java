package org.spanwake.engine.internal.path;

import static org.spanwake.engine.internal.path.SharedWaitTotals.FAN_OUT;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Adds a span's path up into a {@link PathSum}. A stretch that the waiters in a queue or deeply nested spans have in
 * common is added up once, so the time for a long wait grows with the logarithm of its length. Not thread-safe.
 */
public final class PathAggregator<S extends PathSum<S>> {
    /** A span with fewer ancestors, or a stretch in which its thread changes spans less often, is walked whole. */
    private static final int WORTH_SHARING = 16;

    /** Starts a walk between two times. */
    @FunctionalInterface
    private interface Walk {
        PathCursor start(PathCursor cursor, long from, long to);
    }

    private final MergedGraph graph;
    private final Supplier<S> emptySum;
    private final SharedLaneTotals<S> lanes;

    /** The sums of the walked thread itself; null if they differ between spans. */
    private final @Nullable BlockSums<S> ownBlocks;

    private final PathCursor sharingCursor;
    private final PathCursor plainCursor;

    /** The sums of a fair lock's queue that the cursor has just skipped, each with the hop of its wait. */
    private final List<Map.Entry<S, Integer>> skippedSums = new ArrayList<>();

    /** The span that is being summed. */
    private int span;

    public PathAggregator(MergedGraph graph, Supplier<S> emptySum) {
        this.graph = graph;
        this.emptySum = emptySum;
        S empty = emptySum.get();
        lanes = new SharedLaneTotals<>(graph, emptySum);
        ownBlocks = empty.isSameForWholeTrace() ? new BlockSums<>(emptySum, S::addAll) : null;
        FairQueueTotals<S> queues = new FairQueueTotals<>(graph, emptySum);
        FairQueueJumps jumps = new FairQueueJumps(graph);
        // A walk that ends before a wait does first jumps to the last wait ahead that it has whole.
        PathCursor.Shortcuts skipQueues = (lane, node, from, to, cursor) -> to
                        < lane.nodes().end(node)
                ? jumps.jump(lane, node, from, to - 1, span)
                : queues.skip(lane, node, from, span, shared -> skippedSums.add(Map.entry(shared, cursor.hops() + 1)));
        sharingCursor = new PathCursor(graph, skipQueues, empty.needsEveryInferredSpan());
        plainCursor = new PathCursor(graph);
    }

    /** The total of a span's path. It is quickest to ask for spans in the order of their starts. */
    public S sum(int ofSpan) {
        return sum(ofSpan, Long.MIN_VALUE, Long.MAX_VALUE);
    }

    /** The total of the part of a span's path between two times. */
    public S sum(int ofSpan, long from, long to) {
        Spans spans = graph.spans();
        begin(ofSpan, spans.start(ofSpan));
        Walk walk = (cursor, start, end) -> cursor.walk(ofSpan, start, end);
        if (ownBlocks == null || !isDeep(ofSpan)) {
            return sum(walk, from, to);
        }
        long start = Math.max(from, spans.start(ofSpan));
        long end = Math.min(to, spans.end(ofSpan));
        return sumInBlocks(walk, graph.routeOf(ofSpan), graph.tree().root(ofSpan), start, end);
    }

    private boolean isDeep(int ofSpan) {
        int at = ofSpan;
        for (int level = 0; level < WORTH_SHARING && at != Spans.NONE; level++) {
            at = graph.tree().parent(at);
        }
        return at != Spans.NONE;
    }

    /** The total of the path of a span's thread between two times, whatever that thread worked for. */
    public S sumOfThread(int ofSpan, long from, long to) {
        begin(ofSpan, from);
        Lane thread = graph.laneOf(ofSpan);
        return sumInBlocks((cursor, start, end) -> cursor.walk(thread, start, end), thread, Spans.NONE, from, to);
    }

    private void begin(int ofSpan, long now) {
        span = ofSpan;
        lanes.evict(now);
        if (ownBlocks != null) {
            ownBlocks.evict(now);
        }
    }

    /** Sums a walk of a lane from blocks, which all walks of that lane for one request, or for none, share. */
    private S sumInBlocks(Walk walk, @Nullable Lane lane, int request, long from, long to) {
        if (ownBlocks == null || lane == null) {
            return sum(walk, from, to);
        }
        Timeline owners = lane.owners();
        int entry = (owners.entryAt(from) / FAN_OUT + 1) * FAN_OUT;
        if (entry + WORTH_SHARING >= owners.size() || owners.start(entry + WORTH_SHARING) > to) {
            return sum(walk, from, to);
        }
        int series = ownBlocks.series(lane, request);
        S sum = sum(walk, from, owners.start(entry));
        for (int entries; (entries = BlockSums.largest(owners, entry, to)) > 0; entry += entries) {
            sum.addAll(ownBlocks.get(series, owners, entry, entries, (start, end) -> sum(walk, start, end)));
        }
        sum.addAll(sum(walk, owners.start(entry), to));
        return sum;
    }

    private S sum(Walk walk, long from, long to) {
        skippedSums.clear();
        S sum = emptySum.get();
        PathCursor cursor = walk.start(sharingCursor, from, to);
        while (cursor.next()) {
            if (cursor.isCircular() && cursor.skipsTime()) {
                // The threads that the detour left out might have closed the circle sooner, so start again without it.
                return addPlainly(emptySum.get(), walk.start(plainCursor, from, to));
            } else if (!skippedSums.isEmpty()) {
                skippedSums.forEach(shared -> sum.addShared(shared.getKey(), cursor, shared.getValue()));
                skippedSums.clear();
            }
            if (!lanes.skip(cursor, span, sum)) {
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
