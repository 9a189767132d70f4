package org.spanwake.engine.internal.path;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/**
 * The span that a piece of a request's path delays most directly: the last of the request's own spans that the path
 * passed through. The spans above that one have the same wait on their paths, and outputs show it only once.
 *
 * @param link the wait that took the path on from that span's thread; null while the path is on that thread
 */
public record WaitingSpan(int span, @Nullable Link link) {
    /**
     * Finds the waiting spans along one cursor's walks. It remembers the outer hops, of which a queue can have
     * hundreds.
     */
    public static final class Finder {
        /**
         * The answer for what lies behind a hop. It holds while the cursor stays there and no thread changes its span.
         */
        private record Known(long serial, long until, WaitingSpan waiting) {}

        private final List<Known> byHop = new ArrayList<>();

        /** For the piece that the cursor stands on. */
        public WaitingSpan find(PathCursor piece) {
            if (isOwn(piece.owner(), piece)) {
                return new WaitingSpan(piece.owner(), null);
            }
            return piece.hops() == 0 ? new WaitingSpan(piece.span(), null) : behind(piece, piece.hops());
        }

        /** For whatever lies behind one of the cursor's hops and does not work for the request. */
        public WaitingSpan behind(PathCursor piece, int hops) {
            int known = Math.min(byHop.size(), hops);
            while (known > 0
                    && (byHop.get(known - 1).serial() != piece.serialAt(known)
                            || byHop.get(known - 1).until() <= piece.start())) {
                known--;
            }
            byHop.subList(known, byHop.size()).clear();
            for (int hop = known; hop < hops; hop++) {
                byHop.add(after(piece, hop));
            }
            return byHop.get(hops - 1).waiting();
        }

        private Known after(PathCursor piece, int hop) {
            WaitingSpan waiting = hop == 0
                    ? new WaitingSpan(piece.span(), piece.link(1))
                    : byHop.get(hop - 1).waiting();
            long until = hop == 0 ? Long.MAX_VALUE : byHop.get(hop - 1).until();
            if (piece.laneAt(hop).isThread()) {
                Timeline owners = piece.laneAt(hop).owners();
                int entry = owners.entryAt(piece.start());
                until = Math.min(until, owners.end(entry));
                waiting = isOwn(owners.first(entry), piece)
                        ? new WaitingSpan(owners.first(entry), piece.link(hop + 1))
                        : waiting;
            }
            return new Known(piece.serialAt(hop + 1), until, waiting);
        }
    }

    /** Whether a span is the one that a cursor walks, or lies below it. */
    public static boolean isOwn(int span, PathCursor piece) {
        return span != Spans.NONE
                && (span == piece.span() || piece.graph().tree().isBelow(span, piece.span()));
    }
}
