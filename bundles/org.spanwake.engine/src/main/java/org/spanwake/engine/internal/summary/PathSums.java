package org.spanwake.engine.internal.summary;

import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.path.Blames;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.sync.SpanFlag;
import org.spanwake.engine.internal.sync.Spans;

/**
 * Sums paths. What the waiters for a lock have in common is summed once, so a long wait costs the logarithm of its
 * length. For one thread at a time.
 */
final class PathSums {
    private final Spans spans;
    private final Blames blames;
    private final LockBlocks locks;
    private final QueueBlocks queues;
    private final PathWalker piece;
    private final PathWalker plain;
    private final Sums sums = new Sums();
    private int request;

    PathSums(MergedGraph graph, Blames blames) {
        this.spans = graph.spans();
        this.blames = blames;
        locks = new LockBlocks(graph, blames);
        queues = new QueueBlocks(graph, blames);
        piece = new PathWalker(graph, (lane, node, from) -> queues.skip(lane, node, from, request, sums));
        plain = new PathWalker(graph);
    }

    /** The result is reused. */
    Sums of(int newRequest) {
        request = newRequest;
        locks.makeRoom(spans.start(request));
        if (!sum(piece)) {
            sum(plain);
        }
        return sums;
    }

    /** Gives up where a detour leads into a circle, which the threads that it left out might have closed sooner. */
    private boolean sum(PathWalker walker) {
        sums.clear();
        sums.lost = spans.has(request, SpanFlag.LOST_EVENTS);
        sums.flagged = spans.isFlagged(request);
        for (walker.walk(request); walker.next(); ) {
            if (walker.isCircular() && walker.isOnDetour()) {
                return false;
            } else if (!locks.skip(walker, request, sums)) {
                sums.add(walker, blames);
            }
        }
        return true;
    }
}
