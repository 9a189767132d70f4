package org.spanwake.core.providers;

import java.util.ArrayList;
import java.util.List;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.PathCursor;

/**
 * Turns the pieces of a path into no more bars than there are pixels. Like pieces are joined, and where several share a
 * pixel, the one at its left edge stands for them.
 */
final class Bars {
    /** A stretch that is drawn alike. The owner is {@link Spans#NONE} unless it is behind another request. */
    record Bar(long start, long end, Palette look, int owner, int lane) {}

    private final Query query;
    private final List<Bar> bars = new ArrayList<>();

    private Bars(Query query) {
        this.query = query;
    }

    /** With {@code byThread}, a bar ends where the path changes thread, and shows that thread's state and owner. */
    static List<Bar> of(PathCursor piece, int span, Query query, boolean byThread) {
        Bars bars = new Bars(query);
        for (piece.walk(span, query.from(), Math.max(query.to(), query.to() + 1)); piece.next(); ) {

            // Timer ticks would chop every bar into pieces.
            State state = piece.state() == State.INTERRUPT && piece.duration() < 2 * query.step()
                    ? State.RUNNING
                    : piece.state();
            bars.add(
                    piece.start(),
                    piece.end(),
                    byThread ? Palette.of(state) : Palette.of(piece.cause()),
                    byThread && !piece.isBlockedByRequest() ? Spans.NONE : byThread ? piece.owner() : piece.behind(),
                    byThread && piece.hasLane() ? piece.lane().index() : -1);
        }
        return bars.bars;
    }

    private void add(long start, long end, Palette look, int owner, int lane) {
        Bar last = bars.isEmpty() ? null : bars.get(bars.size() - 1);
        if (last != null
                && (pixel(start - 1) == pixel(end - 1)
                        || (last.look() == look && last.owner() == owner && last.lane() == lane))) {
            bars.set(bars.size() - 1, new Bar(last.start(), end, last.look(), last.owner(), last.lane()));
        } else {
            bars.add(new Bar(start, end, look, owner, lane));
        }
    }

    private long pixel(long time) {
        return query.step() == 1 ? time : Math.floorDiv(time - query.from(), query.step());
    }
}
