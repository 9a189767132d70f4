package org.spanwake.engine.internal.path;

import com.carrotsearch.hppc.LongHashSet;
import org.spanwake.engine.internal.model.spans.Spans;

/** The sum of a stretch of path behind a lock. Any waiter can use it, unless that waiter's own trace appears in it. */
final class SharedWaitTotals<S extends PathSum<S>> {
    /** How many stretches make up the next larger one. */
    static final int FAN_OUT = 4;

    final S sum;

    /** Whether some of it has no known holder, and so counts as time on the waiter's own thread. */
    boolean partlyOnWaiter;

    /** The lower halves of the ids of the traces that appear in it. */
    private final LongHashSet traces = new LongHashSet();

    /** A path that leads back to any waiter goes on from there to the lock again, so it shows here as a circle. */
    private boolean circular;

    SharedWaitTotals(S sum) {
        this.sum = sum;
    }

    /** Adds every piece that a cursor has left after {@link PathCursor#walkBehind}. */
    void add(PathCursor piece) {
        Spans spans = piece.graph().spans();
        while (piece.next()) {
            sum.add(piece);
            circular |= piece.isCircular();
            partlyOnWaiter |= piece.isOnWaiter();
            if (piece.isBlockedByRequest()) {
                traces.add(spans.traceLow(piece.owner()));
            }
            if (piece.behind() != Spans.NONE && piece.behind() != piece.owner()) {
                traces.add(spans.traceLow(piece.behind()));
            }
        }
    }

    void add(SharedWaitTotals<S> part) {
        sum.addAll(part.sum);
        traces.addAll(part.traces);
        circular |= part.circular;
        partlyOnWaiter |= part.partlyOnWaiter;
    }

    boolean holdsFor(long traceLow) {
        return !circular && !traces.contains(traceLow) && sum.canBeShared();
    }
}
