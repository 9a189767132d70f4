package org.spanwake.core.providers;

import java.util.ArrayList;
import java.util.List;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphState;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphState;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.Requests;
import org.spanwake.core.WaitBefore;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.LaneStay;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.text.Words;

/**
 * Turns the intervals of a critical path into bars to draw, no more than there are pixels. Each has the colour of its
 * cause. Neighbours that look the same are merged, and where several share a pixel, the one at its left edge is drawn.
 * Not thread-safe.
 */
final class Bars {
    /**
     * An interval drawn in one style.
     *
     * @param owner the span of the other request that it is about, or {@link Spans#NONE}
     * @param lane the thread, in bars that are split by thread
     * @param state the thread's state, in bars that are split by thread
     */
    record Bar(
            long start,
            long end,
            Palette palette,
            int owner,
            @Nullable Lane lane,
            @Nullable State state) {
        private boolean looksLike(Bar other) {
            return palette == other.palette && owner == other.owner && lane == other.lane && state == other.state;
        }
    }

    /** A bar that is about no other request is labelled only if it is this many pixels wide. */
    private static final int LABEL_PIXELS = 60;

    private final Requests requests;
    private final Query query;
    private final long to;
    private final PathCursor cursor;

    Bars(Requests requests, Query query) {
        this.requests = requests;
        this.query = query;
        this.to = Math.max(query.to(), query.to() + 1);
        this.cursor = new PathCursor(requests.graph());
    }

    /** The bars of the wait before a span and of its path. */
    List<Bar> byCause(int span) {
        List<Bar> bars = waitBefore(span, null);
        for (cursor.walk(span, query.from(), to); cursor.next(); ) {
            add(bars, piece(cursor.behind(), null, null));
        }
        return bars;
    }

    /** The same bars, also split where the path changes thread or the thread changes state. */
    List<Bar> byThread(int span) {
        List<Bar> bars = waitBefore(span, requests.graph().laneOf(span));
        for (cursor.walk(span, query.from(), to); cursor.next(); ) {
            // Draw short interrupts as running, or timer ticks would chop every bar into pieces.
            boolean isTick = cursor.state() == State.INTERRUPT && cursor.duration() < 2 * query.step();
            add(
                    bars,
                    piece(
                            cursor.isBlockedByRequest() ? cursor.owner() : Spans.NONE,
                            cursor.hasLane() ? ThreadPath.rowOf(requests, cursor.lane()) : null,
                            isTick ? State.RUNNING : cursor.state()));
        }
        return bars;
    }

    /** The bars of those parts of a span's path that are on the same thread as another path. */
    List<Bar> shared(int span, List<LaneStay> otherPath) {
        List<Bar> bars = new ArrayList<>();
        int first = 0;
        for (cursor.walk(span, query.from(), to); cursor.next(); ) {
            while (first < otherPath.size() && otherPath.get(first).end() <= cursor.start()) {
                first++;
            }
            for (int i = first; i < otherPath.size() && otherPath.get(i).start() < cursor.end(); i++) {
                LaneStay stay = otherPath.get(i);
                if (cursor.hasLane() && cursor.lane() == stay.lane()) {
                    long start = Math.max(stay.start(), cursor.start());
                    long end = Math.min(stay.end(), cursor.end());
                    add(bars, new Bar(start, end, Palette.of(cursor.cause()), cursor.behind(), null, null));
                }
            }
        }
        return bars;
    }

    /**
     * Makes a bar into a state of Trace Compass. Its label names the request that the span is behind, or else the
     * cause. On a bar of one thread, it says what the thread does, and for which other request.
     */
    ITimeGraphState toState(Bar bar) {
        State state = bar.state();
        long duration = bar.end() - bar.start();
        String label = state == null ? bar.palette().label() : Words.id(state);
        if (bar.owner() != Spans.NONE) {
            label = state == null
                    ? "behind " + requests.request(bar.owner()).operation()
                    : label + " for " + Words.printable(requests.spans().operation(bar.owner()));
        } else if (!bar.palette().fitsText() || duration < LABEL_PIXELS * query.step()) {
            label = null;
        }
        return new TimeGraphState(bar.start(), duration, label, bar.palette().style());
    }

    private List<Bar> waitBefore(int span, @Nullable Lane lane) {
        List<Bar> bars = new ArrayList<>();
        WaitBefore wait = WaitBefore.of(requests, span);
        for (wait.walk(cursor, query.from(), to); cursor.next(); ) {
            add(bars, new Bar(cursor.start(), cursor.end(), Palette.BEFORE_SPAN, wait.behind(cursor), lane, null));
        }
        return bars;
    }

    private Bar piece(int owner, @Nullable Lane lane, @Nullable State state) {
        return new Bar(cursor.start(), cursor.end(), Palette.of(cursor.cause()), owner, lane, state);
    }

    private void add(List<Bar> bars, Bar next) {
        Bar last = bars.isEmpty() ? null : bars.get(bars.size() - 1);
        if (last != null
                && (pixel(last.end() - 1) == pixel(next.end() - 1)
                        || (last.end() == next.start() && last.looksLike(next)))) {
            bars.set(
                    bars.size() - 1,
                    new Bar(last.start(), next.end(), last.palette(), last.owner(), last.lane(), last.state()));
        } else {
            bars.add(next);
        }
    }

    private long pixel(long time) {
        return query.step() == 1 ? time : Math.floorDiv(time - query.from(), query.step());
    }
}
