package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.infer.network.Connection;
import org.spanwake.engine.internal.infer.network.Listener;
import org.spanwake.engine.internal.infer.network.Transfers;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * Explains one call over the network, from its end: the response in flight, the server's part, and the request in
 * flight.
 */
final class RemoteCallWalk {

    private final ExchangeIndex calls;
    private final Transfers transfers;
    private final PlaceholderLanes fixed;
    private final BackwardLaneWriter trail;
    private final int span;
    private final int depth;

    /** The span is the one that the call is for, or {@link Spans#NONE}. */
    RemoteCallWalk(ExchangeIndex calls, PlaceholderLanes fixed, BackwardLaneWriter trail, int span) {
        this(calls, fixed, trail, span, 0);
    }

    private RemoteCallWalk(ExchangeIndex calls, PlaceholderLanes fixed, BackwardLaneWriter trail, int span, int depth) {
        this.calls = calls;
        this.transfers = calls.traffic.transfers;
        this.fixed = fixed;
        this.trail = trail;
        this.span = span;
        this.depth = depth;
    }

    /** The walk for the calls that this one's server makes, or null if there are too many in a row. */
    @Nullable
    RemoteCallWalk onward() {
        return depth < Thresholds.MOST_PROXIES ? new RemoteCallWalk(calls, fixed, trail, span, depth + 1) : null;
    }

    /**
     * Explains the time up to a response's arrival. The exchange is -1 if the request is not in the recording. Returns
     * the transfer with which the client's thread finished its request, or -1.
     */
    int explain(int exchange, int response) {
        Connection connection = requireNonNull(calls.traffic.connections.of(response));
        Listener server = connection.server();
        long delivered = exchange < 0 ? trail.floor : calls.exchanges.delivered(exchange);
        int caller = calls.spanOf(exchange) != Spans.NONE ? calls.spanOf(exchange) : span;
        String call = caller == Spans.NONE ? "" : calls.traffic.graph.spans().operation(caller);
        Link work = new Link(
                Wait.REPLY, server.address(), false, new Resource(Resource.Kind.DEPENDENCY, server.name()), call);
        boolean traced = connection.responses().sender() != null;
        int written = flight(connection, connection.responses(), response, call);
        Lane responder = calls.traffic.sender(written);
        if (responder != null) {
            new ServerWalk(this, calls, fixed, trail, exchange, caller, work).from(responder, written, delivered);
        } else {
            trail.network(delivered, work, traced);
        }
        return exchange < 0
                ? -1
                : flight(connection, connection.requests(), calls.exchanges.lastRequest(exchange), call);
    }

    /**
     * Explains the time until a transfer arrived, from when a thread wrote it. The kernel sends what the window or
     * Nagle's algorithm held back from an interrupt. Returns the last transfer that a thread sent.
     */
    private int flight(Connection connection, Transfers.Direction direction, int last, String call) {
        int written = last;
        while (direction.sender() != null
                && transfers.sender(written) < 0
                && written > direction.from()
                && transfers.sent(written) > trail.floor
                && !transfers.opens(written)) {
            written--;
        }
        written = transfers.sender(written) < 0 && transfers.sent(written) > trail.floor ? last : written;
        long from = transfers.sent(written);
        long lostFrom = Long.MAX_VALUE;
        long lostUntil = Long.MIN_VALUE;
        // TCP delivers in order, so the loss of an earlier transfer holds this one up too.
        for (int one = last; one >= direction.from() && transfers.arrived(one) > Math.max(from, trail.floor); one--) {
            if (transfers.resent(one) > transfers.sent(one)) {
                lostFrom = Math.max(from, transfers.sent(one));
                lostUntil = Math.max(lostUntil, transfers.resent(one));
            }
        }
        Listener server = connection.server();
        Link plain =
                new Link(Wait.REPLY, server.address(), false, new Resource(Resource.Kind.ROUTE, server.name()), call);
        boolean traced = connection.serverHost() != null;
        if (lostFrom < lostUntil) {
            trail.network(lostUntil, plain, traced);
            Resource lost = new Resource(Resource.Kind.LOST_PACKET, server.name());
            trail.network(lostFrom, new Link(Wait.REPLY, server.address(), false, lost, call), traced);
        }
        trail.network(from, plain, traced);
        return written;
    }
}
