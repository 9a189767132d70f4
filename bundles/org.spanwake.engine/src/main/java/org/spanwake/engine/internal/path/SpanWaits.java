package org.spanwake.engine.internal.path;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * Cuts a span's time into its own waits and the work between them. It follows no wait, so a span has as many parts
 * behind a long queue as behind a short one. Not thread-safe.
 */
public final class SpanWaits {
    /**
     * One wait, or the time on a CPU between two.
     *
     * @param link the wait that took the path off the span's thread, or into a child; null if it stayed there
     * @param state the thread's state if there is no link; an interrupt counts as running
     * @param child the span below that has this time, if it ran on the same thread or the path is inferred; else {@link
     *     Spans#NONE}
     */
    public record Part(long start, long end, @Nullable Link link, State state, int child) implements PathInterval {

        private boolean isContinuedBy(Part next) {
            return state == next.state
                    && child == next.child
                    && waitKind().equals(next.waitKind())
                    && resource().equals(next.resource());
        }
    }

    private final MergedGraph graph;
    private final Spans spans;

    public SpanWaits(MergedGraph graph) {
        this.graph = graph;
        this.spans = graph.spans();
    }

    /** The parts in order. They cover the span without gaps. */
    public List<Part> of(int span) {
        List<Part> parts = new ArrayList<>();
        Lane route = graph.routeOf(span);
        if (route != null) {
            for (long time = spans.start(span); time < spans.end(span); ) {
                time = append(parts, partAt(span, route, time, spans.end(span)));
            }
        } else if (spans.has(span, SpanFlag.INFERRED)) {
            graph.inferred().of(span, Long.MIN_VALUE, Long.MAX_VALUE, false).forEachRemaining(tile -> {
                int child = tile.span() == span ? Spans.NONE : tile.span();
                Link link = child == Spans.NONE ? null : PathCursor.CHILD;
                append(parts, new Part(tile.start(), tile.end(), link, State.UNKNOWN, child));
            });
        } else if (spans.duration(span) > 0) {
            parts.add(new Part(spans.start(span), spans.end(span), null, State.UNKNOWN, Spans.NONE));
        }
        return parts;
    }

    private Part partAt(int span, Lane lane, long time, long limit) {
        int node = lane.nodes().entryAt(time);
        long end = Math.min(limit, lane.nodes().end(node));
        if (lane.isRoute() && lane.isLink(node) && lane.link(node) == Lane.NO_WAIT) {
            return partAt(span, graph.lane(lane.target(node)), time, end);
        }
        int entry = lane.owners().entryAt(time);
        int owner = lane.owners().first(entry);
        end = Math.min(end, lane.owners().end(entry));
        if (owner != Spans.NONE && owner != span && graph.tree().isBelow(owner, span)) {
            // A child with no route keeps this thread until it ends.
            long until = graph.routeOf(owner) == lane ? Math.min(limit, Math.max(end, spans.end(owner))) : end;
            return new Part(time, until, PathCursor.CHILD, State.UNKNOWN, owner);
        } else if (lane.isLink(node)) {
            return new Part(time, end, graph.link(lane.link(node)), State.UNKNOWN, Spans.NONE);
        }
        State state = lane.state(node) == State.INTERRUPT ? State.RUNNING : lane.state(node);
        return new Part(time, end, null, state, Spans.NONE);
    }

    /** Returns the time that the parts then reach. */
    private static long append(List<Part> parts, Part next) {
        Part last = parts.isEmpty() ? null : parts.get(parts.size() - 1);
        if (last != null && last.isContinuedBy(next)) {
            parts.set(parts.size() - 1, new Part(last.start, next.end, last.link, last.state, last.child));
        } else {
            parts.add(next);
        }
        return next.end;
    }
}
