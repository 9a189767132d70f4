package org.spanwake.engine.internal.path;

import static org.spanwake.engine.internal.path.SharedWaitTotals.FAN_OUT;

import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.function.Supplier;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** Sums the nodes of a lock's lane once for all its waiters, in blocks of 4, 16, 64 and so on. Not thread-safe. */
final class LockLaneTotals<S extends PathSum<S>> {
    private static final int MOST_CACHED = 1 << 14;

    private record Block<S extends PathSum<S>>(long start, int nodes, SharedWaitTotals<S> totals) {}

    private final MergedGraph graph;
    private final Supplier<S> emptySum;
    private final PathCursor blockCursor;
    private final LongObjectHashMap<Block<S>> blocks = new LongObjectHashMap<>();

    LockLaneTotals(MergedGraph graph, Supplier<S> emptySum) {
        this.graph = graph;
        this.emptySum = emptySum;
        this.blockCursor = new PathCursor(graph);
    }

    /**
     * Shrinks a full cache. Requests come in order of time, so blocks from the past go first. Then the smallest go,
     * which are quick to sum again.
     */
    void evict(long now) {
        if (blocks.size() <= MOST_CACHED) {
            return;
        }
        blocks.removeAll((key, block) -> block.start() < now);
        for (int least = FAN_OUT; blocks.size() > MOST_CACHED / 2; least *= FAN_OUT) {
            int nodes = least;
            blocks.removeAll((key, block) -> block.nodes() == nodes);
        }
    }

    /** Adds the largest usable block that starts with the cursor's piece, and skips it. False if there is none. */
    boolean skip(PathCursor cursor, int request, S sum) {
        int hop = cursor.chain().sharedHop;
        if (hop == 0) {
            return false;
        }
        PathCursor.Frame frame = cursor.frameAt(hop);
        Timeline lockNodes = frame.lane.nodes();
        int node = frame.node;
        if (node % FAN_OUT != 0 || lockNodes.start(node) != cursor.start()) {
            return false;
        }
        int nodes = 0;
        for (int size = FAN_OUT;
                node % size == 0 && size < lockNodes.size() - node && lockNodes.start(node + size) <= frame.end;
                size *= FAN_OUT) {
            nodes = size;
        }
        for (Lane waiter = cursor.laneAt(hop - 1); nodes >= FAN_OUT; nodes /= FAN_OUT) {
            SharedWaitTotals<S> block = block(waiter, frame.lane, frame.link, node, nodes);
            if (block.isUsableBy(graph.spans().traceLow(request))
                    && (!block.partlyOnWaiter || worksForRequest(request, waiter, cursor.start()))) {
                sum.addShared(block.sum, cursor, hop);
                cursor.skipTo(lockNodes.start(node + nodes));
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

    private SharedWaitTotals<S> block(Lane waiter, Lane lock, int link, int firstNode, int nodes) {
        // Blocks are aligned to their size, so the middle node identifies one.
        long key = (long) lock.index() << Integer.SIZE | firstNode + nodes / 2;
        Block<S> cached = blocks.get(key);
        if (cached != null) {
            return cached.totals();
        }
        SharedWaitTotals<S> block = new SharedWaitTotals<>(emptySum.get());
        long start = lock.nodes().start(firstNode);
        int partNodes = nodes / FAN_OUT;
        if (partNodes == 1) {
            long end = lock.nodes().start(firstNode + nodes);
            block.add(blockCursor.walkBehind(waiter, lock, link, start, end));
        } else {
            for (int i = 0; i < FAN_OUT; i++) {
                block.add(block(waiter, lock, link, firstNode + i * partNodes, partNodes));
            }
        }
        blocks.put(key, new Block<>(start, nodes, block));
        return block;
    }
}
