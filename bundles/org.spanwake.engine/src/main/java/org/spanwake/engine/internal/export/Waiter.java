package org.spanwake.engine.internal.export;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.sync.SpanTree;
import org.spanwake.engine.internal.sync.Spans;

/**
 * Whom a piece of a request's path delays most directly: of the request's own spans, the last that the path passed
 * through. A wait is on the paths of all the spans above that one too, and is shown only once.
 *
 * @param link the wait that took the path on from that span's thread; null while it is on it
 */
record Waiter(int span, @Nullable Link link) {
    /** Finds the waiters of one walker's pieces. It remembers the outer hops, which may be hundreds in a long queue. */
    static final class Finder {
        /** The waiter of what lies behind a hop, while the walker stays there and until some thread's span changes. */
        private record Known(long serial, long until, Waiter waiter) {}

        private final SpanTree tree;
        private final PathWalker piece;
        private final List<Known> byHop = new ArrayList<>();

        Finder(SpanTree tree, PathWalker piece) {
            this.tree = tree;
            this.piece = piece;
        }

        /** For the piece that the walker of {@code walked} stands on. */
        Waiter find(int walked) {
            if (isOwn(piece.owner(), walked)) {
                return new Waiter(piece.owner(), null);
            }
            int known = Math.min(byHop.size(), piece.hops());
            while (known > 0
                    && (byHop.get(known - 1).serial() != piece.serialAt(known)
                            || byHop.get(known - 1).until() <= piece.start())) {
                known--;
            }
            byHop.subList(known, byHop.size()).clear();
            for (int hop = known; hop < piece.hops(); hop++) {
                byHop.add(behind(hop, walked));
            }
            return piece.hops() == 0
                    ? new Waiter(walked, null)
                    : byHop.get(piece.hops() - 1).waiter();
        }

        private Known behind(int hop, int walked) {
            Waiter waiter = hop == 0
                    ? new Waiter(walked, piece.link(1))
                    : byHop.get(hop - 1).waiter();
            long until = hop == 0 ? Long.MAX_VALUE : byHop.get(hop - 1).until();
            if (piece.laneAt(hop).isThread()) {
                Timeline owners = piece.laneAt(hop).owners();
                int entry = owners.entryAt(piece.start());
                until = Math.min(until, owners.end(entry));
                waiter = isOwn(owners.first(entry), walked)
                        ? new Waiter(owners.first(entry), piece.link(hop + 1))
                        : waiter;
            }
            return new Known(piece.serialAt(hop + 1), until, waiter);
        }

        private boolean isOwn(int owner, int walked) {
            return owner != Spans.NONE && (owner == walked || tree.isBelow(owner, walked));
        }
    }
}
