package org.spanwake.engine.internal.path;

import static java.util.Objects.requireNonNull;
import static org.spanwake.engine.internal.path.SharedWaitTotals.FAN_OUT;

import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Wait;

/**
 * Sums a fair lock's queue once for all its waiters. In such a queue each thread waits for the one ahead of it, which
 * is itself still waiting. Not thread-safe.
 *
 * <pre>
 * A  =====|
 * B   ....|====|         the turn of C's wait: from the end of B's wait to the end of C's
 * C     .......|====|    the turn of D's wait
 * D       ..........|==
 * </pre>
 *
 * <p>D's path is a little of A, and then the turns of all the waits up to its own. Turns are summed in blocks of 4, 16,
 * 64 and so on.
 */
final class FairQueueTotals<S extends PathSum<S>> {
    private static final int MOST_CACHED = 1 << 16;

    /** One wait in the queue: a link node that leads to the lock's holder. */
    private final class QueuedWait {
        final Lane lane;
        final int node;
        final long end;

        /** The holder's own wait, which was under way when this one began; null for the first that is known. */
        final @Nullable QueuedWait ahead;

        /** How many waits are ahead of this one. */
        final int position;

        /** By level, for each block size that divides {@link #position}: the wait that many places ahead. */
        final List<QueuedWait> beforeBlock = new ArrayList<>(0);

        /** By level, the sum of the turns since that wait. It is filled on demand. */
        final List<SharedWaitTotals<S>> blocks = new ArrayList<>(0);

        QueuedWait(Lane lane, int node, @Nullable QueuedWait ahead) {
            this.lane = lane;
            this.node = node;
            this.ahead = ahead;
            end = lane.nodes().end(node);
            position = ahead == null ? 0 : ahead.position + 1;
            for (long size = FAN_OUT; position > 0 && position % size == 0; size *= FAN_OUT) {
                QueuedWait earlier = this;
                for (int i = 0; i < FAN_OUT; i++) {
                    earlier = earlier.beforeBlock(beforeBlock.size() - 1);
                }
                beforeBlock.add(earlier);
            }
        }

        /** The wait just before the block of a level that ends with this wait. Level -1 is a single turn. */
        QueuedWait beforeBlock(int level) {
            return level < 0 ? requireNonNull(ahead) : beforeBlock.get(level);
        }
    }

    private final MergedGraph graph;
    private final Supplier<S> emptySum;
    private final PathCursor cursor;
    private final LongObjectHashMap<QueuedWait> waits = new LongObjectHashMap<>();

    FairQueueTotals(MergedGraph graph, Supplier<S> emptySum) {
        this.graph = graph;
        this.emptySum = emptySum;
        this.cursor = new PathCursor(graph);
    }

    /**
     * Hands {@code sums} the blocks of turns that lie after a time in a link node's queue. Returns a detour through the
     * rest of the wait's path, or null if no block can be used.
     */
    PathCursor.@Nullable Detour skip(Lane lane, int node, long from, int request, Consumer<S> sums) {
        if (nodeAhead(lane, node, from) < 0) {
            return null;
        }
        QueuedWait first = queuedWait(lane, node, from);
        QueuedWait at = first;
        for (int level = at.beforeBlock.size() - 1; level >= 0; level--) {
            if (at.beforeBlock(level).end > from
                    && block(at, level).isUsableBy(graph.spans().traceLow(request))) {
                sums.accept(block(at, level).sum);
                at = at.beforeBlock(level);
                level = at.beforeBlock.size();
            }
        }
        return at == first ? null : new PathCursor.Detour(holder(at.lane, at.node), at.end);
    }

    private Lane holder(Lane lane, int node) {
        return graph.lane(lane.target(node));
    }

    /** The holder's node when a wait began, if it is a wait for the same lock that ends after a time; else -1. */
    private int nodeAhead(Lane lane, int node, long after) {
        Lane holder = holder(lane, node);
        int ahead = holder.nodes().entryAt(lane.nodes().start(node));
        long end = holder.nodes().end(ahead);
        if (!holder.isLink(ahead) || end <= after || end >= lane.nodes().end(node)) {
            return -1;
        }
        Link link = graph.link(holder.link(ahead));
        boolean sameLock = link.kind() == Wait.LOCK
                && link.waitsFor().equals(graph.link(lane.link(node)).waitsFor());
        return sameLock && holder(holder, ahead).isThread() ? ahead : -1;
    }

    /** Finds or makes the wait of a link node, and those ahead of it. A queue can be too long for recursion. */
    private QueuedWait queuedWait(Lane lane, int node, long from) {
        if (waits.size() > MOST_CACHED) {
            waits.clear();
        }
        LongArrayList newKeys = new LongArrayList();
        QueuedWait ahead = null;
        Lane at = lane;
        for (int next = node; next >= 0 && ahead == null; ) {
            long key = (long) at.index() << Integer.SIZE | next;
            ahead = waits.get(key);
            if (ahead == null) {
                newKeys.add(key);
                Lane holder = holder(at, next);
                next = nodeAhead(at, next, from);
                at = holder;
            }
        }
        while (!newKeys.isEmpty()) {
            long key = newKeys.removeLast();
            ahead = new QueuedWait(graph.lane((int) (key >>> Integer.SIZE)), (int) key, ahead);
            waits.put(key, ahead);
        }
        return requireNonNull(ahead);
    }

    private SharedWaitTotals<S> block(QueuedWait last, int level) {
        while (last.blocks.size() <= level) {
            int partLevel = last.blocks.size() - 1;
            SharedWaitTotals<S> block = new SharedWaitTotals<>(emptySum.get());
            QueuedWait part = last;
            for (int i = 0; i < FAN_OUT; i++, part = part.beforeBlock(partLevel)) {
                if (partLevel >= 0) {
                    block.add(block(part, partLevel));
                } else {
                    Lane holder = holder(part.lane, part.node);
                    long turnStart = part.beforeBlock(-1).end;
                    block.add(cursor.walkBehind(part.lane, holder, part.lane.link(part.node), turnStart, part.end));
                }
            }
            last.blocks.add(block);
        }
        return last.blocks.get(level);
    }
}
