package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.spans.Spans;

/** Lanes that are in one state throughout. A link to one says what was waited for, where no thread can be named. */
final class PlaceholderLanes {
    private final Map<UnknownReason, Lane> unknown = new EnumMap<>(UnknownReason.class);
    private final MergedGraph graph;
    final Lane timer;

    PlaceholderLanes(MergedGraph graph, Host host) {
        this.graph = graph;
        for (UnknownReason reason : List.of(UnknownReason.LOCK_HOLDER, UnknownReason.SHARED_THREAD)) {
            Lane lane = graph.addLane(host, null);
            lane.addUnknown(Long.MIN_VALUE, reason);
            unknown.put(reason, lane);
        }
        timer = graph.addLane(host, null);
        timer.add(Long.MIN_VALUE, State.TIMER, 0, 0);
    }

    /** For a resource whose holder cannot be told. */
    Lane unheld() {
        return requireNonNull(unknown.get(UnknownReason.LOCK_HOLDER));
    }

    /** For a server whose work for one request cannot be told from that for others. */
    Lane shared() {
        return requireNonNull(unknown.get(UnknownReason.SHARED_THREAD));
    }

    /** Links a stretch of a lane to a span's path, and to {@link #unheld} where that span was not open. */
    void linkToHolder(Lane lane, long from, long to, int holder, int link) {
        Lane route = holder == Spans.NONE ? null : graph.routeOf(holder);
        if (from >= to) {
            return;
        }
        long start = route == null ? to : Math.max(from, graph.spans().start(holder));
        long end = route == null ? to : Math.min(to, graph.spans().end(holder));
        if (start > from || start >= end) {
            lane.addLink(from, unheld(), link);
        }
        if (route != null && start < end) {
            lane.addLink(start, route, link);
            if (end < to) {
                lane.addLink(end, unheld(), link);
            }
        }
    }
}
