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
 * Explains one call over the network, backwards: the response in flight, the server's part, and the request in flight.
 *
 * @param span the span that the call is for, or {@link Spans#NONE}
 * @param depth how many proxies the call has been followed through
 */
record RemoteCallWalk(HostContext context, BackwardLaneWriter writer, int span, int depth) {
    RemoteCallWalk(HostContext context, BackwardLaneWriter writer, int span) {
        this(context, writer, span, 0);
    }

    /** The walk for the calls that this one's server makes, or null if there are too many in a row. */
    @Nullable
    RemoteCallWalk onward() {
        return depth < Thresholds.MAX_PROXIES ? new RemoteCallWalk(context, writer, span, depth + 1) : null;
    }

    /**
     * Explains the time up to a response's arrival. The exchange is -1 if the request is not in the recording. Returns
     * the transfer with which the client's thread finished its request, or -1.
     */
    int explain(int exchange, int response) {
        ExchangeIndex exchangeIndex = context.exchangeIndex();
        Connection connection = requireNonNull(exchangeIndex.traffic.connections.of(response));
        Listener server = connection.server();
        long delivered = exchange < 0 ? writer.floor : exchangeIndex.exchanges.delivered(exchange);
        int caller = exchangeIndex.spanOf(exchange) != Spans.NONE ? exchangeIndex.spanOf(exchange) : span;
        String call =
                caller == Spans.NONE ? "" : exchangeIndex.traffic.graph.spans().operation(caller);
        Resource dependency = new Resource(Resource.Kind.DEPENDENCY, server.name());
        Link work = new Link(Wait.REPLY, server.address(), false, dependency, call);
        boolean traced = connection.responses().sender() != null;
        int written = explainFlight(connection, connection.responses(), response, work);
        Lane responder = exchangeIndex.traffic.sender(written);
        if (responder != null) {
            new ServerWalk(this, exchange, caller, work).from(responder, written, delivered);
        } else {
            writer.network(delivered, work, traced);
        }
        return exchange < 0
                ? -1
                : explainFlight(connection, connection.requests(), exchangeIndex.exchanges.lastRequest(exchange), work);
    }

    /**
     * Explains the time from when a thread wrote some data until its last transfer arrived. Returns the last transfer
     * that a thread sent: data held back by the window or by Nagle's algorithm is sent later, from an interrupt.
     */
    private int explainFlight(Connection connection, Transfers.Direction direction, int last, Link work) {
        Transfers transfers = context.exchangeIndex().traffic.transfers;
        int written = last;
        while (direction.sender() != null
                && transfers.sender(written) < 0
                && written > direction.from()
                && transfers.sent(written) > writer.floor
                && !transfers.opens(written)) {
            written--;
        }
        written = transfers.sender(written) < 0 && transfers.sent(written) > writer.floor ? last : written;
        long from = transfers.sent(written);
        long lostFrom = Long.MAX_VALUE;
        long lostUntil = Long.MIN_VALUE;
        // TCP delivers in order, so the loss of an earlier transfer holds this one up too.
        for (int one = last; one >= direction.from() && transfers.arrived(one) > Math.max(from, writer.floor); one--) {
            if (transfers.resent(one) > transfers.sent(one)) {
                lostFrom = Math.max(from, transfers.sent(one));
                lostUntil = Math.max(lostUntil, transfers.resent(one));
            }
        }
        String server = work.waitsFor().name();
        Link inFlight = work.waitingFor(new Resource(Resource.Kind.ROUTE, server));
        boolean traced = connection.serverHost() != null;
        if (lostFrom < lostUntil) {
            writer.network(lostUntil, inFlight, traced);
            writer.network(lostFrom, work.waitingFor(new Resource(Resource.Kind.LOST_PACKET, server)), traced);
        }
        writer.network(from, inFlight, traced);
        return written;
    }
}
