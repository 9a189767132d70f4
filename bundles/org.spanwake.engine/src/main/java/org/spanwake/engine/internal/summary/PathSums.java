package org.spanwake.engine.internal.summary;

import com.carrotsearch.hppc.IntHashSet;
import com.carrotsearch.hppc.LongHashSet;
import java.util.HashMap;
import java.util.Map;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.sync.SpanFlag;
import org.spanwake.engine.internal.sync.Spans;

/**
 * Sums paths. All who queue on one lock pass through the same nodes of its lane, so those are summed once, in blocks
 * of 8, 32, 128 and so on; a long wait then costs the logarithm of its length. For one thread at a time.
 */
final class PathSums {
    private static final int LEAST_BLOCK = 8;
    private static final int FAN_OUT = 4;

    /** Requests come in order of time, so old blocks are not missed. */
    private static final int MOST_KEPT = 1 << 13;

    private record Place(int lane, int link, int firstNode, int nodes) {}

    /**
     * A block's sums hold for a waiter that has no part in it.
     *
     * @param lanes the lanes that its path passes through
     * @param traces the lower halves of the ids of the traces that own some of it
     */
    private record Block(Sums sums, IntHashSet lanes, LongHashSet traces) {}

    private final MergedGraph graph;
    private final Blames blames;
    private final PathWalker piece;
    private final PathWalker inBlock;
    private final Map<Place, Block> blocks = new HashMap<>();

    PathSums(MergedGraph graph, Blames blames) {
        this.graph = graph;
        this.blames = blames;
        this.piece = new PathWalker(graph);
        this.inBlock = new PathWalker(graph);
    }

    void sum(int request, Sums sums) {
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
        for (; nodes >= LEAST_BLOCK; nodes /= FAN_OUT) {
            Block block = block(piece.laneAt(hop - 1), new Place(lock.index(), piece.linkId(hop), node, nodes));
            long end = lock.nodes().start(node + nodes);
            if (holdsFor(block, request, hop, end)) {
                sums.addAll(block.sums());
                piece.skipTo(end);
                return true;
            }
        }
        return false;
    }

    private boolean holdsFor(Block block, int request, int lockHop, long end) {
        for (int hop = 0; hop < lockHop; hop++) {
            if (block.lanes().contains(piece.laneAt(hop).index())) {
                return false;
            }
        }
        // Where the holder is unknown, the time is owned by whatever the waiter works for.
        Timeline owners = piece.laneAt(lockHop - 1).owners();
        int entry = owners.entryAt(piece.start());
        int owner = owners.get(entry, 0);
        return owners.end(entry) >= end
                && (owner == Spans.NONE || graph.spans().sameTrace(owner, request))
                && !block.traces().contains(graph.spans().traceLow(request));
    }

    private Block block(Lane waiter, Place place) {
        Block block = blocks.get(place);
        if (block == null) {
            block = new Block(new Sums(), new IntHashSet(), new LongHashSet());
            if (place.nodes() == LEAST_BLOCK) {
                walk(waiter, place, block);
            } else {
                join(waiter, place, block);
            }
            if (blocks.size() == MOST_KEPT) {
                blocks.clear();
            }
            blocks.put(place, block);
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
