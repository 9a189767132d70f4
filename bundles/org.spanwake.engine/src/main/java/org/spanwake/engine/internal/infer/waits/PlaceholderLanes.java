package org.spanwake.engine.internal.infer.waits;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.spans.Spans;

/** Lanes to link to when a wait's resource is known but no thread can be named. Each has one state throughout. */
final class PlaceholderLanes {
    /** For a resource whose holder is unknown. */
    final Lane unknownHolder;
    /** For a server whose work for one request cannot be told from its work for others. */
    final Lane sharedThread;

    final Lane timer;
    private final MergedGraph graph;

    PlaceholderLanes(MergedGraph graph, Host host) {
        this.graph = graph;
        unknownHolder = graph.addLane(host, null);
        unknownHolder.addUnknown(Long.MIN_VALUE, UnknownReason.LOCK_HOLDER);
        sharedThread = graph.addLane(host, null);
        sharedThread.addUnknown(Long.MIN_VALUE, UnknownReason.SHARED_THREAD);
        timer = graph.addLane(host, null);
        timer.add(Long.MIN_VALUE, State.TIMER, 0, 0);
    }

    /** Links an interval of a lane to a span's path, and to {@link #unknownHolder} while that span was not open. */
    void linkToHolder(Lane lane, long from, long to, int holder, int link) {
        Lane route = holder == Spans.NONE ? null : graph.routeOf(holder);
        if (from >= to) {
            return;
        }
        long start = route == null ? to : Math.max(from, graph.spans().start(holder));
        long end = route == null ? to : Math.min(to, graph.spans().end(holder));
        if (start > from || start >= end) {
            lane.addLink(from, unknownHolder, link);
        }
        if (route != null && start < end) {
            lane.addLink(start, route, link);
            if (end < to) {
                lane.addLink(end, unknownHolder, link);
            }
        }
    }
}
