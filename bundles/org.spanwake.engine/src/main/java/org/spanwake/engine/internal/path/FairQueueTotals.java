package org.spanwake.engine.internal.path;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;

/** Sums the turns of a fair lock's queue once for all its waiters. Not thread-safe. */
final class FairQueueTotals<S extends PathSum<S>> {
    private final MergedGraph graph;
    private final PathCursor cursor;
    private final FairQueues<SharedWaitTotals<S>> queues;

    FairQueueTotals(MergedGraph graph, Supplier<S> emptySum) {
        this.graph = graph;
        this.cursor = new PathCursor(graph);
        this.queues = new FairQueues<>(
                graph, () -> new SharedWaitTotals<>(emptySum.get()), this::addTurn, SharedWaitTotals::add);
    }

    private void addTurn(SharedWaitTotals<S> block, FairQueues.QueuedWait<?> wait) {
        Lane holder = graph.lane(wait.lane.target(wait.node));
        block.add(cursor.walkBehind(wait.lane, holder, wait.lane.link(wait.node), wait.ahead().end, wait.end));
    }

    /**
     * Hands {@code sums} the blocks of turns that lie after a time in a link node's queue. Returns a detour through the
     * rest of the wait's path, or null if no block can be used.
     */
    PathCursor.@Nullable Detour skip(Lane lane, int node, long from, int request, Consumer<S> sums) {
        FairQueues.QueuedWait<?> at = queues.goAhead(lane, node, from, from, block -> {
            boolean usable = block.isUsableBy(graph.spans().traceLow(request));
            if (usable) {
                sums.accept(block.sum);
            }
            return usable;
        });
        return at == null ? null : new PathCursor.Detour(graph.lane(at.lane.target(at.node)), at.end, true, false);
    }
}
