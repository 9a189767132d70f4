package org.spanwake.engine.internal.path;

import com.carrotsearch.hppc.LongHashSet;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * Leads a cursor past the threads in a fair lock's queue that wait throughout the time that it walks. It then reaches
 * the holder in a few steps, however long the queue. Not thread-safe.
 */
final class FairQueueJumps {
    /** What a path would have learnt from passing through some waiters. */
    private static final class Waiters {
        /** The lower halves of the ids of their traces. */
        final LongHashSet traces = new LongHashSet();

        boolean uncertain;

        void addAll(Waiters other) {
            traces.addAll(other.traces);
            uncertain |= other.uncertain;
        }
    }

    private final MergedGraph graph;
    private final FairQueues<Waiters> queues;

    /** Whether a wait that the current jump has passed is uncertain. */
    private boolean uncertain;

    FairQueueJumps(MergedGraph graph) {
        this.graph = graph;
        this.queues = new FairQueues<>(graph, Waiters::new, (block, wait) -> add(block, wait.ahead()), Waiters::addAll);
    }

    private void add(Waiters block, FairQueues.QueuedWait<?> wait) {
        int owner = wait.lane.ownerAt(wait.end - 1);
        if (owner != Spans.NONE) {
            block.traces.add(graph.spans().traceLow(owner));
        }
        block.uncertain |= graph.link(wait.lane.link(wait.node)).uncertain();
    }

    /**
     * A detour from a link node past waiters that still wait after a time, or null. It passes none that works for the
     * trace of the walked span.
     */
    PathCursor.@Nullable Detour jump(Lane lane, int node, long from, long after, int span) {
        uncertain = false;
        FairQueues.QueuedWait<?> at = queues.goAhead(lane, node, from, after, block -> {
            boolean others =
                    span == Spans.NONE || !block.traces.contains(graph.spans().traceLow(span));
            uncertain |= others && block.uncertain;
            return others;
        });
        return at == null ? null : new PathCursor.Detour(graph.lane(at.lane.target(at.node)), at.end, false, uncertain);
    }
}
