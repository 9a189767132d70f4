package org.spanwake.engine.internal.path;

import static org.spanwake.engine.internal.path.SharedWaitTotals.FAN_OUT;

import java.util.function.Supplier;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** Sums the lane of a lock, a pooled connection, a carrier or a worker once for all its waiters. Not thread-safe. */
final class SharedLaneTotals<S extends PathSum<S>> {
    private static final int ANY_LINK = -1;

    private final MergedGraph graph;
    private final Supplier<S> emptySum;
    private final PathCursor blockCursor;
    private final BlockSums<SharedWaitTotals<S>> blocks;

    SharedLaneTotals(MergedGraph graph, Supplier<S> emptySum) {
        this.graph = graph;
        this.emptySum = emptySum;
        this.blockCursor = new PathCursor(graph);
        this.blocks = new BlockSums<>(() -> new SharedWaitTotals<>(emptySum.get()), SharedWaitTotals::add);
    }

    void evict(long now) {
        blocks.evict(now);
    }

    /** Adds the largest usable block that starts with the cursor's piece, and skips it. False if there is none. */
    boolean skip(PathCursor cursor, int request, S sum) {
        int hop = cursor.sharedHop();
        if (hop == 0) {
            return false;
        }
        LaneStack.Frame frame = cursor.stack().atHop(hop);
        // A worker can serve many tasks in one node.
        Timeline turns = frame.lane.isThread() ? frame.lane.owners() : frame.lane.nodes();
        int first = frame.lane.isThread() ? turns.entryAt(cursor.start()) : frame.node;
        int entries = turns.start(first) == cursor.start() ? BlockSums.largest(turns, first, frame.end) : 0;
        if (entries == 0) {
            return false;
        }
        // The links to one lock differ only in the waiter's address, which no sum has.
        int series = blocks.series(frame.lane, graph.link(frame.link).kind() == Wait.LOCK ? ANY_LINK : frame.link);
        Lane waiter = cursor.laneAt(hop - 1);
        BlockSums.Summer<SharedWaitTotals<S>> summer = (from, to) -> {
            SharedWaitTotals<S> block = new SharedWaitTotals<>(emptySum.get());
            block.add(blockCursor.walkBehind(waiter, frame.lane, frame.link, from, to));
            return block;
        };
        for (; entries >= FAN_OUT; entries /= FAN_OUT) {
            SharedWaitTotals<S> block = blocks.get(series, turns, first, entries, summer);
            if (block.isUsableBy(graph.spans().traceLow(request))
                    && (!block.partlyOnWaiter || worksForRequest(request, waiter, cursor.start()))) {
                sum.addShared(block.sum, cursor, hop);
                cursor.skipTo(turns.start(first + entries));
                return true;
            }
        }
        return false;
    }

    /** Whether a waiter works for the request or for no span. That cannot change during the wait. */
    private boolean worksForRequest(int request, Lane waiter, long time) {
        int owner = waiter.ownerAt(time);
        return owner == Spans.NONE || graph.spans().sameTrace(owner, request);
    }
}
