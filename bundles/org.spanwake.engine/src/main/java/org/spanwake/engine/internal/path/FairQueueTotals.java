package org.spanwake.engine.internal.path;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Wait;

/**
 * Sums a fair lock's queue once for all its waiters. There, each thread waits for the one ahead of it, which is itself
 * still waiting. For one thread at a time.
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
    private static final int MOST_KEPT = 1 << 16;

    /** A link node to a lock's holder. */
    private final class Waiting {
        final Lane lane;
        final int node;
        final long end;

        /** The holder's own wait, which was under way when this one began; null for the first that is known. */
        final @Nullable Waiting ahead;

        /** How many are ahead. */
        final int place;

        /**
         * For each size of block that its place is a multiple of: the wait that many ahead, and the block once summed.
         */
        final List<Waiting> beyond = new ArrayList<>(0);

        final List<SharedWaitTotals<S>> blocks = new ArrayList<>(0);

        Waiting(Lane lane, int node, @Nullable Waiting ahead) {
            this.lane = lane;
            this.node = node;
            this.ahead = ahead;
            end = lane.nodes().end(node);
            place = ahead == null ? 0 : ahead.place + 1;
            for (long size = SharedWaitTotals.FAN_OUT;
                    place > 0 && place % size == 0;
                    size *= SharedWaitTotals.FAN_OUT) {
                Waiting far = this;
                for (int i = 0; i < SharedWaitTotals.FAN_OUT; i++) {
                    far = far.beyond(beyond.size() - 1);
                }
                beyond.add(far);
            }
        }

        /** Level -1 is a single turn. */
        Waiting beyond(int level) {
            return level < 0 ? requireNonNull(ahead) : beyond.get(level);
        }
    }

    private final MergedGraph graph;
    private final Supplier<S> emptySum;
    private final PathCursor inTurn;
    private final LongObjectHashMap<Waiting> waits = new LongObjectHashMap<>();

    FairQueueTotals(MergedGraph graph, Supplier<S> emptySum) {
        this.graph = graph;
        this.emptySum = emptySum;
        this.inTurn = new PathCursor(graph);
    }

    /** Adds as many turns of a link node's queue as lie after a time, and returns where the rest of its path is. */
    PathCursor.@Nullable Detour skip(Lane lane, int node, long from, int request, Consumer<S> passed) {
        if (nodeAhead(lane, node, from) < 0) {
            return null;
        }
        Waiting first = waiting(lane, node, from);
        Waiting at = first;
        for (int level = at.beyond.size() - 1; level >= 0; level--) {
            if (at.beyond(level).end > from
                    && block(at, level).holdsFor(graph.spans().traceLow(request))) {
                passed.accept(block(at, level).sum);
                at = at.beyond(level);
                level = at.beyond.size();
            }
        }
        return at == first ? null : new PathCursor.Detour(holder(at.lane, at.node), at.end);
    }

    private Lane holder(Lane lane, int node) {
        return graph.lane(lane.target(node));
    }

    /** The holder's node when a wait began, if that is a wait for another holder which lasts beyond a time; else -1. */
    private int nodeAhead(Lane lane, int node, long after) {
        Lane holder = holder(lane, node);
        int ahead = holder.nodes().entryAt(lane.nodes().start(node));
        long end = holder.nodes().end(ahead);
        return holder.isLink(ahead)
                        && end > after
                        && end < lane.nodes().end(node)
                        && graph.link(holder.link(ahead)).kind() == Wait.LOCK
                        && graph.link(holder.link(ahead))
                                .waitsFor()
                                .equals(graph.link(lane.link(node)).waitsFor())
                        && holder(holder, ahead).isThread()
                ? ahead
                : -1;
    }

    private Waiting waiting(Lane lane, int node, long from) {
        if (waits.size() > MOST_KEPT) {
            waits.clear();
        }
        LongArrayList unknown = new LongArrayList();
        Waiting ahead = null;
        Lane at = lane;
        for (int next = node; next >= 0 && ahead == null; ) {
            long key = (long) at.index() << Integer.SIZE | next;
            ahead = waits.get(key);
            if (ahead == null) {
                unknown.add(key);
                Lane holder = holder(at, next);
                next = nodeAhead(at, next, from);
                at = holder;
            }
        }
        while (!unknown.isEmpty()) {
            long key = unknown.removeLast();
            ahead = new Waiting(graph.lane((int) (key >>> Integer.SIZE)), (int) key, ahead);
            waits.put(key, ahead);
        }
        return requireNonNull(ahead);
    }

    private SharedWaitTotals<S> block(Waiting last, int level) {
        while (last.blocks.size() <= level) {
            int partLevel = last.blocks.size() - 1;
            SharedWaitTotals<S> block = new SharedWaitTotals<>(emptySum.get());
            Waiting part = last;
            for (int i = 0; i < SharedWaitTotals.FAN_OUT; i++, part = part.beyond(partLevel)) {
                if (partLevel >= 0) {
                    block.add(block(part, partLevel));
                } else {
                    block.add(inTurn.walkBehind(
                            part.lane,
                            holder(part.lane, part.node),
                            part.lane.link(part.node),
                            part.beyond(-1).end,
                            part.end));
                }
            }
            last.blocks.add(block);
        }
        return last.blocks.get(level);
    }
}
