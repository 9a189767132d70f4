package org.spanwake.engine.internal.waits;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.kernel.Unknown;
import org.spanwake.engine.internal.sync.Spans;

/** Lanes that are in one state throughout. A link to one says what was waited for, where no thread can be named. */
final class FixedLanes {
    private final Map<Unknown, Lane> unknown = new EnumMap<>(Unknown.class);
    private final MergedGraph graph;
    final Lane timer;

    FixedLanes(MergedGraph graph, Host host) {
        this.graph = graph;
        for (Unknown reason : List.of(Unknown.LOCK_HOLDER, Unknown.SHARED_THREAD)) {
            Lane lane = graph.addLane(host, null);
            lane.addUnknown(Long.MIN_VALUE, reason);
            unknown.put(reason, lane);
        }
        timer = graph.addLane(host, null);
        timer.add(Long.MIN_VALUE, State.TIMER, 0, 0);
    }

    /** For a resource whose holder cannot be told. */
    Lane unheld() {
        return requireNonNull(unknown.get(Unknown.LOCK_HOLDER));
    }

    /** For a server whose work for one request cannot be told from that for others. */
    Lane shared() {
        return requireNonNull(unknown.get(Unknown.SHARED_THREAD));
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
