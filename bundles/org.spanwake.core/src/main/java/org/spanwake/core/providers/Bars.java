package org.spanwake.core.providers;

import java.util.ArrayList;
import java.util.List;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.PathCursor;

/**
 * Turns the intervals of a critical path into bars to draw, no more than there are pixels. Neighbours that look the
 * same are merged, and where several share a pixel, the one at its left edge is drawn.
 */
final class Bars {
    /** An interval drawn in one style. The owner is {@link Spans#NONE} unless the path is behind another request. */
    record Bar(long start, long end, Palette palette, int owner, int lane) {}

    private final Query query;
    private final List<Bar> bars = new ArrayList<>();

    private Bars(Query query) {
        this.query = query;
    }

    /**
     * Makes the bars of a span's path, styled by cause. With {@code byThread}, a bar instead ends where the path
     * changes thread, and shows that thread's state and owner.
     */
    static List<Bar> of(PathCursor cursor, int span, Query query, boolean byThread) {
        Bars bars = new Bars(query);
        for (cursor.walk(span, query.from(), Math.max(query.to(), query.to() + 1)); cursor.next(); ) {

            // Draw short interrupts as running, or timer ticks would chop every bar into pieces.
            State state = cursor.state() == State.INTERRUPT && cursor.duration() < 2 * query.step()
                    ? State.RUNNING
                    : cursor.state();
            bars.add(
                    cursor.start(),
                    cursor.end(),
                    byThread ? Palette.of(state) : Palette.of(cursor.cause()),
                    byThread && !cursor.isBlockedByRequest() ? Spans.NONE : byThread ? cursor.owner() : cursor.behind(),
                    byThread && cursor.hasLane() ? cursor.lane().index() : -1);
        }
        return bars.bars;
    }

    private void add(long start, long end, Palette palette, int owner, int lane) {
        Bar last = bars.isEmpty() ? null : bars.get(bars.size() - 1);
        if (last != null
                && (pixel(start - 1) == pixel(end - 1)
                        || (last.palette() == palette && last.owner() == owner && last.lane() == lane))) {
            bars.set(bars.size() - 1, new Bar(last.start(), end, last.palette(), last.owner(), last.lane()));
        } else {
            bars.add(new Bar(start, end, palette, owner, lane));
        }
    }

    private long pixel(long time) {
        return query.step() == 1 ? time : Math.floorDiv(time - query.from(), query.step());
    }
}
