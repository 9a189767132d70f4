package org.spanwake.engine.internal.infer.waits;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.infer.network.Connection;
import org.spanwake.engine.internal.infer.network.Exchanges;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** Finds the wake-ups that let a span reach its end, for spans whose response another thread read. */
final class SpanWakeups {
    private final NetworkTraffic traffic;
    private final Spans spans;

    /** The multiplexed connections that each thread writes to. */
    private final Map<Lane, List<Connection>> multiplexed = new IdentityHashMap<>();

    SpanWakeups(NetworkTraffic traffic, Exchanges exchanges) {
        this.traffic = traffic;
        spans = traffic.graph.spans();
        for (Connection connection : traffic.connections.all()) {
            int firstRequest = connection.requests().from();
            Lane writer = exchanges.isMultiplexed(connection) ? traffic.sender(firstRequest) : null;
            if (writer != null) {
                multiplexed.computeIfAbsent(writer, unused -> new ArrayList<>()).add(connection);
            }
        }
    }

    /** The wake-ups that let a span end. Null if it ran to its end, or read its own response. */
    @Nullable
    WakeChain of(int span) {
        Host host = traffic.graph.hosts().get(spans.host(span));
        HostThreads threads = traffic.threads(host);
        int endThread = host.owners().endThread(spans, span);
        if (endThread == Spans.NONE) {
            return null;
        }
        Lane lane = threads.lane(endThread);
        long time = spans.end(span);
        Timeline owners = lane.owners();
        int last = owners.entryAt(time - 1);
        int current = owners.first(last) == Spans.NONE ? Math.max(0, last - 1) : last;
        long workStart = owners.first(current) == Spans.NONE ? time : threads.requestStart(owners, current);
        int sleep = longestSleep(threads, lane, Math.max(spans.start(span), workStart), time, span);
        if (sleep >= 0) {
            time = lane.thread().states().end(sleep);
            lane = threads.waker(lane, sleep);
        }
        return lane == null ? null : new WakeChain(threads, lane, time, spans.start(span));
    }

    /**
     * Finds a response that woke nobody because its reader was busy; or -1. It is the last to arrive while a thread of
     * the span's chain was awake, on a multiplexed connection that this thread writes to.
     */
    int readWhileAwake(int span) {
        WakeChain chain = multiplexed.isEmpty() ? null : of(span);
        if (chain == null) {
            return -1;
        }
        do {
            for (Connection connection : multiplexed.getOrDefault(chain.lane(), List.of())) {
                int response = traffic.transfers.lastArrivedBy(connection.responses(), chain.time());
                if (response >= 0
                        && traffic.transfers.arrived(response) > chain.woken()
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
                    && lane.ownerAt(states.start(entry)) == span
                    && threads.mayBeIdle(lane, entry)) {
                longest = entry;
                length = states.end(entry) - states.start(entry);
            }
        }
        return longest;
    }
}
