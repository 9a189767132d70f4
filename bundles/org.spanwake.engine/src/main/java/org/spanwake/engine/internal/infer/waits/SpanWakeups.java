package org.spanwake.engine.internal.infer.waits;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.infer.network.Connection;
import org.spanwake.engine.internal.infer.network.Exchanges;
import org.spanwake.engine.internal.infer.network.Transfers;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** Finds what let a span go on to its end, where that was not on its own thread. */
final class SpanWakeups {
    private final NetworkTraffic traffic;
    private final MergedGraph graph;
    private final Spans spans;
    private final Transfers transfers;

    /** By the thread that writes to them. */
    private final Map<Lane, List<Connection>> multiplexedBy = new IdentityHashMap<>();

    SpanWakeups(NetworkTraffic traffic, Exchanges exchanges) {
        this.traffic = traffic;
        graph = traffic.graph;
        spans = graph.spans();
        transfers = traffic.transfers;
        for (Connection connection : traffic.connections.all()) {
            Lane writer = exchanges.isMultiplexed(connection)
                    ? traffic.sender(connection.requests().from())
                    : null;
            if (writer != null) {
                multiplexedBy
                        .computeIfAbsent(writer, unused -> new ArrayList<>())
                        .add(connection);
            }
        }
    }

    /** The wake-ups that let a span end. Null if it ran to its end, or read its own response. */
    @Nullable
    WakeChain of(int span) {
        Host host = graph.hosts().get(spans.host(span));
        HostThreads threads = traffic.threads(host);
        int ender = host.owners().endThread(spans, span);
        if (ender == Spans.NONE) {
            return null;
        }
        Lane lane = threads.lane(ender);
        long time = spans.end(span);
        Timeline owners = lane.owners();
        int last = owners.entryAt(time - 1);
        int current = owners.first(last) == Spans.NONE ? Math.max(0, last - 1) : last;
        long stint = owners.first(current) == Spans.NONE ? time : threads.takenUp(owners, current);
        int sleep = longestSleep(threads, lane, Math.max(spans.start(span), stint), time, span);
        if (sleep >= 0) {
            time = lane.thread().states().end(sleep);
            lane = threads.waker(lane, sleep);
        }
        return lane == null ? null : new WakeChain(threads, lane, time, spans.start(span));
    }

    /**
     * A response wakes nobody if its reader is busy. This is the last one that arrived while a thread of a chain was
     * awake, on a multiplexed connection which that thread writes to; or -1.
     */
    int readWhileAwake(WakeChain chain) {
        do {
            for (Connection connection : multiplexedBy.getOrDefault(chain.lane(), List.of())) {
                int response = transfers.lastArrivedBy(connection.responses(), chain.time());
                if (response >= 0
                        && transfers.arrived(response) > chain.woken()
                        && !chain.wasWokenBy(Activity.WOKEN_BY_TIMER)) {
                    return response;
                }
            }
        } while (chain.back());
        return -1;
    }

    /** A thread's longest wait for a result while a span was current on it, or -1. */
    private static int longestSleep(HostThreads threads, Lane lane, long from, long to, int span) {
        Timeline states = lane.thread().states();
        int longest = -1;
        long length = 0;
        for (int entry = states.entryAt(from) + 1; entry < states.size() && states.end(entry) <= to; entry++) {
            if (states.end(entry) - states.start(entry) > length
                    && !lane.thread().activity(entry).isAwake()
                    && lane.owners().valueAt(states.start(entry)) == span
                    && threads.mayBeIdle(lane, entry)) {
                longest = entry;
                length = states.end(entry) - states.start(entry);
            }
        }
        return longest;
    }
}
