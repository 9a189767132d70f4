package org.spanwake.engine.internal.path;

import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.function.Supplier;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * Sums the nodes of locks' lanes once for all their waiters, in blocks of 4, 16, 64 and so on. For one thread at a
 * time.
 */
final class LockLaneTotals<S extends PathSum<S>> {
    private static final int MOST_KEPT = 1 << 14;

    private record Place(int lane, int firstNode, int nodes) {
        /** Blocks are aligned to their size, so no two have one middle. */
        long key() {
            return (long) lane << Integer.SIZE | firstNode + nodes / 2;
        }
    }

    private record Kept<S extends PathSum<S>>(Place place, SharedWaitTotals<S> block) {}

    private final MergedGraph graph;
    private final Supplier<S> emptySum;
    private final PathCursor inBlock;
    private final LongObjectHashMap<Kept<S>> blocks = new LongObjectHashMap<>();

    LockLaneTotals(MergedGraph graph, Supplier<S> emptySum) {
        this.graph = graph;
        this.emptySum = emptySum;
        this.inBlock = new PathCursor(graph);
    }

    /** Requests come in order of time, so what has passed is not missed; and small blocks are soon summed again. */
    void makeRoom(long now) {
        if (blocks.size() <= MOST_KEPT) {
            return;
        }
        blocks.removeAll((key, kept) ->
                graph.lane(kept.place().lane()).nodes().start(kept.place().firstNode()) < now);
        for (int least = SharedWaitTotals.FAN_OUT; blocks.size() > MOST_KEPT / 2; least *= SharedWaitTotals.FAN_OUT) {
            int nodes = least;
            blocks.removeAll((key, kept) -> kept.place().nodes() == nodes);
        }
    }

    /** Adds the largest block that begins with a piece, if there is one, and moves the walk past it. */
    boolean skip(PathCursor piece, int request, S sum) {
        int hop = piece.sharedHop();
        if (hop == 0) {
            return false;
        }
        Lane lock = piece.laneAt(hop);
        int node = piece.nodeAt(hop);
        if (node % SharedWaitTotals.FAN_OUT != 0 || lock.nodes().start(node) != piece.start()) {
            return false;
        }
        int nodes = 0;
        for (int size = SharedWaitTotals.FAN_OUT;
                node % size == 0
                        && size < lock.nodes().size() - node
                        && lock.nodes().start(node + size) <= piece.endAt(hop);
                size *= SharedWaitTotals.FAN_OUT) {
            nodes = size;
        }
        for (Lane waiter = piece.laneAt(hop - 1);
                nodes >= SharedWaitTotals.FAN_OUT;
                nodes /= SharedWaitTotals.FAN_OUT) {
            SharedWaitTotals<S> block = block(waiter, new Place(lock.index(), node, nodes), piece.linkId(hop));
            if (block.holdsFor(graph.spans().traceLow(request))
                    && (!block.partlyOnWaiter || waitsFor(request, waiter, piece.start()))) {
                sum.addShared(block.sum, piece, hop);
                piece.skipTo(lock.nodes().start(node + nodes));
                return true;
            }
        }
        return false;
    }

    /** What a thread works for cannot change while it waits. */
    private boolean waitsFor(int request, Lane waiter, long time) {
        int owner = waiter.owners().valueAt(time);
        return owner == Spans.NONE || graph.spans().sameTrace(owner, request);
    }

    private SharedWaitTotals<S> block(Lane waiter, Place place, int link) {
        Kept<S> kept = blocks.get(place.key());
        if (kept != null) {
            return kept.block();
        }
        SharedWaitTotals<S> block = new SharedWaitTotals<>(emptySum.get());
        int part = place.nodes() / SharedWaitTotals.FAN_OUT;
        if (part == 1) {
            Lane lock = graph.lane(place.lane());
            long from = lock.nodes().start(place.firstNode());
            long to = lock.nodes().start(place.firstNode() + place.nodes());
            block.add(inBlock.walkBehind(waiter, lock, link, from, to));
        } else {
            for (int i = 0; i < SharedWaitTotals.FAN_OUT; i++) {
                block.add(block(waiter, new Place(place.lane(), place.firstNode() + i * part, part), link));
            }
        }
        blocks.put(place.key(), new Kept<>(place, block));
        return block;
    }
}
