package org.spanwake.engine.internal.export;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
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
    /** For the piece that a walker of {@code walked} stands on. */
    static Waiter of(MergedGraph graph, PathWalker piece, int walked) {
        SpanTree tree = graph.tree();
        for (int hop = piece.hops(); hop >= 0; hop--) {
            int owner = hop == piece.hops() ? piece.owner() : ownerAt(piece.laneAt(hop), piece.start());
            if (owner != Spans.NONE && (owner == walked || tree.isBelow(owner, walked))) {
                return new Waiter(owner, hop == piece.hops() ? null : piece.link(hop + 1));
            }
        }
        return new Waiter(walked, piece.hops() == 0 ? null : piece.link(1));
    }

    private static int ownerAt(Lane lane, long time) {
        return lane.isThread() ? lane.owners().valueAt(time) : Spans.NONE;
    }
}
