package org.spanwake.engine.internal.summary;

import com.carrotsearch.hppc.IntHashSet;
import com.carrotsearch.hppc.LongHashSet;
import com.carrotsearch.hppc.LongObjectHashMap;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.sync.SpanFlag;
import org.spanwake.engine.internal.sync.Spans;

/**
 * Sums paths. All who queue on one lock pass through the same nodes of its lane, so those are summed once, in blocks
 * of 4, 16, 64 and so on; a long wait then costs the logarithm of its length. For one thread at a time.
 */
final class PathSums {
    private static final int LEAST_BLOCK = 4;
    private static final int FAN_OUT = 4;

    private static final int MOST_KEPT = 1 << 14;

    private record Place(int lane, int link, int firstNode, int nodes) {
        /** Blocks are aligned to their size, so no two have one middle. */
        long key() {
            return (long) lane << Integer.SIZE | firstNode + nodes / 2;
        }
    }

    /**
     * A block's sums hold for a waiter that has no part in it.
     *
     * @param lanes the lanes that its path passes through
     * @param traces the lower halves of the ids of the traces that own some of it
     */
    private record Block(Place place, Sums sums, IntHashSet lanes, LongHashSet traces) {}

    private final MergedGraph graph;
    private final Blames blames;
    private final PathWalker piece;
    private final PathWalker inBlock;
    private final LongObjectHashMap<Block> blocks = new LongObjectHashMap<>();

    PathSums(MergedGraph graph, Blames blames) {
        this.graph = graph;
        this.blames = blames;
        this.piece = new PathWalker(graph);
        this.inBlock = new PathWalker(graph);
    }

    void sum(int request, Sums sums) {
        if (blocks.size() > MOST_KEPT) {
            forget(graph.spans().start(request));
        }
        sums.clear();
        sums.lost = graph.spans().has(request, SpanFlag.LOST_EVENTS);
        sums.flagged = graph.spans().isFlagged(request);
        for (piece.walk(request); piece.next(); ) {
            if (piece.hops() == 0 || !addBlock(request, sums)) {
                sums.add(piece);
                blames.add(piece, sums);
            }
        }
    }

    /** Requests come in order of time, so what has passed is not missed; and small blocks are soon summed again. */
    private void forget(long before) {
        blocks.removeAll((key, block) ->
                graph.lane(block.place().lane()).nodes().start(block.place().firstNode()) < before);
        for (int least = LEAST_BLOCK; blocks.size() > MOST_KEPT / 2; least *= FAN_OUT) {
            int nodes = least;
            blocks.removeAll((key, block) -> block.place().nodes() == nodes);
        }
    }

    /** Adds the largest block that begins with the piece, if there is one, and moves the walk past it. */
    private boolean addBlock(int request, Sums sums) {
        int hop = 1;
        while (hop < piece.hops() && piece.link(hop).kind() == Wait.CHILD) {
            hop++;
        }
        Lane lock = piece.laneAt(hop);
        int node = piece.nodeAt(hop);
        if (node % LEAST_BLOCK != 0 || lock.isThread() || lock.nodes().start(node) != piece.start()) {
            return false;
        }
        int nodes = 0;
        for (int size = LEAST_BLOCK;
                node % size == 0
                        && size < lock.nodes().size() - node
                        && lock.nodes().start(node + size) <= piece.endAt(hop);
                size *= FAN_OUT) {
            nodes = size;
        }
        if (nodes == 0 || !waitsFor(request, piece.laneAt(hop - 1))) {
            return false;
        }
        for (; nodes >= LEAST_BLOCK; nodes /= FAN_OUT) {
            Block block = block(piece.laneAt(hop - 1), new Place(lock.index(), piece.linkId(hop), node, nodes));
            long end = lock.nodes().start(node + nodes);
            if (holdsFor(block, request, hop)) {
                sums.addAll(block.sums());
                piece.skipTo(end);
                return true;
            }
        }
        return false;
    }

    private boolean holdsFor(Block block, int request, int lockHop) {
        for (int hop = 0; hop < lockHop; hop++) {
            if (block.lanes().contains(piece.laneAt(hop).index())) {
                return false;
            }
        }
        return !block.traces().contains(graph.spans().traceLow(request));
    }

    /**
     * Where the holder is unknown, the time is owned by whatever the waiter works for. That cannot change in a wait.
     */
    private boolean waitsFor(int request, Lane waiter) {
        int owner = waiter.owners().valueAt(piece.start());
        return owner == Spans.NONE || graph.spans().sameTrace(owner, request);
    }

    private Block block(Lane waiter, Place place) {
        Block block = blocks.get(place.key());
        if (block == null) {
            block = new Block(place, new Sums(), new IntHashSet(), new LongHashSet());
            if (place.nodes() == LEAST_BLOCK) {
                walk(waiter, place, block);
            } else {
                join(waiter, place, block);
            }

            blocks.put(place.key(), block);
        }
        return block;
    }

    private void walk(Lane waiter, Place place, Block block) {
        Lane lock = graph.lane(place.lane());
        long from = lock.nodes().start(place.firstNode());
        long to = lock.nodes().start(place.firstNode() + place.nodes());
        for (inBlock.walkBehind(waiter, lock, place.link(), from, to); inBlock.next(); ) {
            block.sums().add(inBlock);
            blames.add(inBlock, block.sums());
            for (int hop = 2; hop <= inBlock.hops(); hop++) {
                block.lanes().add(inBlock.laneAt(hop).index());
            }
            if (inBlock.isBlockedByRequest()) {
                block.traces().add(graph.spans().traceLow(inBlock.owner()));
            }
        }
    }

    private void join(Lane waiter, Place place, Block block) {
        int nodes = place.nodes() / FAN_OUT;
        for (int i = 0; i < FAN_OUT; i++) {
            Block part = block(waiter, new Place(place.lane(), place.link(), place.firstNode() + i * nodes, nodes));
            block.sums().addAll(part.sums());
            block.lanes().addAll(part.lanes());
            block.traces().addAll(part.traces());
        }
    }
}
