package org.spanwake.engine.internal.graph;

import java.util.function.IntPredicate;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.kernel.Unknown;
import org.spanwake.engine.internal.sync.SpanFlag;
import org.spanwake.engine.internal.sync.Spans;

/** Links the waits of requests that have attach events, and builds the routes of spans that move between threads. */
final class Hops {
    private final MergedGraph graph;
    private final Host host;
    private final Stints stints;
    private final PacketWaits packets;

    Hops(MergedGraph graph, Host host, PacketWaits packets) {
        this.graph = graph;
        this.host = host;
        this.stints = new Stints(graph, host);
        this.packets = packets;
    }

    /** Adds the nodes of a sleep that ended when other threads had done some of the sleeper's request. */
    void addWait(Lane sleeper, long start, long end, Lane waker, long released) {
        int span = sleeper.owners().valueAt(start);
        IntPredicate ours = owner -> graph.spans().sameTrace(owner, span);
        new HopWalk(stints, packets, sleeper, span, ours, start, end, graph.link(Wait.CHILD, "", false))
                .from(waker, released);
    }

    /** Gives a lane of its own to each span that was not current on one thread throughout. */
    void addRoutes() {
        Spans spans = graph.spans();
        for (int span = 0; span < spans.size(); span++) {
            Lane home = spans.host(span) == host.index() ? graph.laneOf(span) : null;
            if (home != null && host.owners().follows(spans, span) && !staysOn(home, span)) {
                addRoute(span, home);
            }
        }
    }

    /** A span is often started a little before it is made current and ended a little after, or never made current. */
    private boolean staysOn(Lane home, int span) {
        Spans spans = graph.spans();
        if (host.owners().endThread(spans, span) != spans.thread(span) || !spans.isWhole(span)) {
            return false;
        }
        Timeline owners = home.owners();
        int first = owners.entryAt(spans.start(span));
        int last = owners.entryAt(spans.end(span) - 1);
        for (int entry = first; entry <= last; entry++) {
            int owner = owners.first(entry);
            boolean atEdge = entry == first || entry == last;
            if (owner == Spans.NONE ? !atEdge : !spans.sameTrace(owner, span) && first != last && entry != first) {
                return false;
            }
        }
        // Not even with no span current may the thread have gone back to waiting for work, once it had left the span.
        return first == last
                || owners.first(last) != Spans.NONE
                || stints.idleSleep(home, owners.start(last), spans.end(span)) < 0;
    }

    private void addRoute(int span, Lane home) {
        Spans spans = graph.spans();
        IntPredicate ours = owner -> owner == span || graph.tree().isBelow(owner, span);
        long end = spans.end(span);
        HopWalk walk = new HopWalk(
                stints, packets, graph.addRoute(span, home), span, ours, spans.start(span), end, Lane.NO_WAIT);
        if (!spans.has(span, SpanFlag.NO_END)) {
            walk.from(graph.lane(host, host.owners().endThread(spans, span)), end);
            return;
        }
        int last = walk.firstOurs(stints.endedBy(span, Long.MAX_VALUE), spans.start(span));
        long known = last < 0 ? spans.start(span) : Math.min(end, stints.to(last));
        walk.unknown(known, Unknown.BETWEEN_THREADS);
        walk.from(last < 0 ? home : stints.lane(last), known);
    }
}
