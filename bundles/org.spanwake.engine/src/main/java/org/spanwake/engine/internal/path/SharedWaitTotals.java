package org.spanwake.engine.internal.path;

import com.carrotsearch.hppc.LongHashSet;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.model.spans.Spans;

/** The sum of a stretch of path in a queue. Any waiter can reuse it, unless its own trace appears in it. */
final class SharedWaitTotals<S extends PathSum<S>> {
    /** How many blocks make up the next larger one. */
    static final int FAN_OUT = 4;

    final S sum;

    /** Whether some of it has no known holder, and so counts as time on the waiter's own thread. */
    boolean partlyOnWaiter;

    /** The lower halves of the ids of the traces that appear in it. */
    private final LongHashSet traces = new LongHashSet();

    /** Whether the path runs in a circle. One that leads back to any waiter does, as it returns to the lock. */
    private boolean circular;

    SharedWaitTotals(S sum) {
        this.sum = sum;
    }

    /** Adds all pieces of a walk that {@link PathCursor#walkBehind} started. */
    void add(PathCursor cursor) {
        Spans spans = cursor.graph().spans();
        for (long seen = 0; cursor.next(); ) {
            sum.add(cursor);
            circular |= cursor.isCircular();
            partlyOnWaiter |= cursor.isOnWaiter();
            if (cursor.isBlockedByRequest()) {
                traces.add(spans.traceLow(cursor.owner()));
            }
            if (cursor.behind() != Spans.NONE && cursor.behind() != cursor.owner()) {
                traces.add(spans.traceLow(cursor.behind()));
            }
            // The threads in between are waiting, and so keep their spans for as long as they are on the stack.
            for (int hop = cursor.hops() - 1; hop > 0 && cursor.stack().atHop(hop).serial > seen; hop--) {
                Lane lane = cursor.laneAt(hop);
                int owner = lane.isThread() ? lane.ownerAt(cursor.start()) : Spans.NONE;
                if (owner != Spans.NONE) {
                    traces.add(spans.traceLow(owner));
                }
            }
            seen = cursor.stack().atHop(cursor.hops() - 1).serial;
        }
    }

    void add(SharedWaitTotals<S> part) {
        sum.addAll(part.sum);
        traces.addAll(part.traces);
        circular |= part.circular;
        partlyOnWaiter |= part.partlyOnWaiter;
    }

    boolean isUsableBy(long traceLow) {
        return !circular && !traces.contains(traceLow) && sum.canBeShared();
    }
}
