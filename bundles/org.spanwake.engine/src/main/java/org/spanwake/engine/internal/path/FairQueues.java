package org.spanwake.engine.internal.path;

import static java.util.Objects.requireNonNull;
import static org.spanwake.engine.internal.path.SharedWaitTotals.FAN_OUT;

import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Finds the queues of fair locks, and keeps a sum for blocks of 4, 16, 64 and so on of their waits. In such a queue
 * each thread waits for the one ahead of it, which is itself still waiting. Not thread-safe.
 *
 * <pre>
 * A  =====|
 * B   ....|====|         the turn of C's wait: from the end of B's wait to the end of C's
 * C     .......|====|    the turn of D's wait
 * D       ..........|==
 * </pre>
 *
 * <p>D's path is a little of A, and then the turns of all the waits up to its own.
 */
final class FairQueues<B> {
    private static final int MOST_CACHED = 1 << 16;
    private static final int MOST_OVERTAKERS = 16;

    /** One wait in the queue: a link node that leads to the lock's holder. */
    static final class QueuedWait<B> {
        final Lane lane;
        final int node;
        final long end;

        /** The holder's own wait, which was under way when this one began; null for the first that is known. */
        private final @Nullable QueuedWait<B> ahead;

        /** How many waits are ahead of this one. */
        private final int position;

        /** By level, for each block size that divides {@link #position}: the wait that many places ahead. */
        private final List<QueuedWait<B>> beforeBlock = new ArrayList<>(0);

        /** By level, the sum of the waits since that one. It is filled on demand. */
        private final List<B> blocks = new ArrayList<>(0);

        private QueuedWait(Lane lane, int node, @Nullable QueuedWait<B> ahead) {
            this.lane = lane;
            this.node = node;
            this.ahead = ahead;
            end = lane.nodes().end(node);
            position = ahead == null ? 0 : ahead.position + 1;
            for (long size = FAN_OUT; position > 0 && position % size == 0; size *= FAN_OUT) {
                QueuedWait<B> earlier = this;
                for (int i = 0; i < FAN_OUT; i++) {
                    earlier = earlier.beforeBlock(beforeBlock.size() - 1);
                }
                beforeBlock.add(earlier);
            }
        }

        QueuedWait<B> ahead() {
            return requireNonNull(ahead);
        }

        /** The wait just before the block of a level that ends with this wait. Level -1 is a single wait. */
        private QueuedWait<B> beforeBlock(int level) {
            return level < 0 ? ahead() : beforeBlock.get(level);
        }
    }

    private final MergedGraph graph;
    private final Supplier<B> empty;
    private final BiConsumer<B, QueuedWait<B>> addWait;
    private final BiConsumer<B, B> addAll;
    private final LongObjectHashMap<QueuedWait<B>> waits = new LongObjectHashMap<>();

    FairQueues(MergedGraph graph, Supplier<B> empty, BiConsumer<B, QueuedWait<B>> addWait, BiConsumer<B, B> addAll) {
        this.graph = graph;
        this.empty = empty;
        this.addWait = addWait;
        this.addAll = addAll;
    }

    /**
     * Goes ahead in a link node's queue by whole blocks, to a wait that ends after a time. Returns that wait, or null
     * if no block was taken.
     *
     * @param from when the walk enters the node; the queue is followed no further back
     * @param take takes a block, or refuses it with false
     */
    @Nullable
    QueuedWait<B> goAhead(Lane lane, int node, long from, long after, Predicate<B> take) {
        if (nodeAhead(lane, node, after) < 0) {
            return null;
        }
        QueuedWait<B> first = queuedWait(lane, node, from);
        QueuedWait<B> at = first;
        for (int level = at.beforeBlock.size() - 1; level >= 0; level--) {
            if (at.beforeBlock(level).end > after && take.test(block(at, level))) {
                at = at.beforeBlock(level);
                level = at.beforeBlock.size();
            }
        }
        return at == first ? null : at;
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
        return sameLock && holder(holder, ahead).isThread() && !isOvertaken(holder, ahead) ? ahead : -1;
    }

    /**
     * Whether a waiter goes on to wait for many who came later. Their turns are shared in the lock's lane, not here.
     */
    private boolean isOvertaken(Lane waiter, int node) {
        int next = node + 1;
        if (next == waiter.nodes().size()
                || !waiter.isLink(next)
                || holder(waiter, next).isThread()) {
            return false;
        }
        Timeline turns = holder(waiter, next).nodes();
        int first = turns.entryAt(waiter.nodes().start(next));
        return turns.entryAt(waiter.nodes().end(next)) - first > MOST_OVERTAKERS;
    }

    /** Finds or makes the wait of a link node, and those ahead of it. A queue can be too long for recursion. */
    private QueuedWait<B> queuedWait(Lane lane, int node, long from) {
        if (waits.size() > MOST_CACHED) {
            waits.clear();
        }
        LongArrayList newKeys = new LongArrayList();
        QueuedWait<B> ahead = null;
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
            ahead = new QueuedWait<>(graph.lane((int) (key >>> Integer.SIZE)), (int) key, ahead);
            waits.put(key, ahead);
        }
        return requireNonNull(ahead);
    }

    private B block(QueuedWait<B> last, int level) {
        while (last.blocks.size() <= level) {
            int partLevel = last.blocks.size() - 1;
            B block = empty.get();
            QueuedWait<B> part = last;
            for (int i = 0; i < FAN_OUT; i++, part = part.beforeBlock(partLevel)) {
                if (partLevel >= 0) {
                    addAll.accept(block, block(part, partLevel));
                } else {
                    addWait.accept(block, part);
                }
            }
            last.blocks.add(block);
        }
        return last.blocks.get(level);
    }
}
