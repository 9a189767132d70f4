package org.spanwake.engine.internal.summary;

import com.carrotsearch.hppc.LongHashSet;
import org.spanwake.engine.internal.path.Blames;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.sync.Spans;

/** The sums of a stretch of path behind a lock. They hold for any waiter that has no part in it. */
final class Block {
    static final int FAN_OUT = 4;

    private final Sums sums = new Sums();

    /** The lower halves of the ids of the traces that own some of it. */
    private final LongHashSet traces = new LongHashSet();

    /**
     * A path that leads back to a waiter also leads on from there to the lock, so this is all that it takes to tell.
     */
    private boolean circular;

    /** Whether some of it has no known holder, and so belongs to whatever the waiter works for. */
    private boolean unheld;

    /** Adds what a walker has still to go, from {@link PathWalker#walkBehind}. */
    void add(PathWalker piece, Blames blames, Spans spans) {
        while (piece.next()) {
            sums.add(piece, blames);
            circular |= piece.isCircular();
            unheld |= piece.lane() == piece.laneAt(0);
            if (piece.isBlockedByRequest()) {
                traces.add(spans.traceLow(piece.owner()));
            }
            if (piece.behind() != Spans.NONE && piece.behind() != piece.owner()) {
                traces.add(spans.traceLow(piece.behind()));
            }
        }
    }

    void add(Block part) {
        sums.addAll(part.sums);
        traces.addAll(part.traces);
        circular |= part.circular;
        unheld |= part.unheld;
    }

    boolean holdsFor(long traceLow) {
        return !circular && !traces.contains(traceLow);
    }

    boolean isPartlyUnheld() {
        return unheld;
    }

    void addTo(Sums path) {
        path.addAll(sums);
    }
}
