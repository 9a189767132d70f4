package org.spanwake.engine.internal.infer.waits;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.infer.network.Exchanges;
import org.spanwake.engine.internal.infer.network.Transfers;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.LongColumn;

/** Finds when requests arrived from the responses that they sent, whichever threads polled, served and answered. */
final class RequestArrivals {
    private RequestArrivals() {}

    /** By the first span of a request in a process, the time at which its last packet before that span arrived. */
    static LongColumn of(ExchangeIndex calls) {
        LongColumn arrivals = LongColumn.filled(calls.traffic.graph.spans().size(), SocketQueueTimes.NOT_KNOWN);
        Exchanges exchanges = calls.exchanges;
        for (int exchange = 0; exchange < exchanges.size(); exchange++) {
            Lane responder = calls.traffic.sender(exchanges.firstResponse(exchange));
            if (responder == null
                    || exchanges.isMultiplexed(exchanges.connection(exchange))
                    || calls.traffic.transfers.opens(exchanges.firstRequest(exchange))) {
                continue;
            }
            int span = entry(
                    calls.traffic.graph, calls.senders.spanOfResponse(exchanges.firstResponse(exchange)), responder);
            long arrival = span == Spans.NONE ? SocketQueueTimes.NOT_KNOWN : arrival(calls, exchange, span, responder);
            if (arrival != SocketQueueTimes.NOT_KNOWN) {
                // Where one span seems to answer two requests, the shorter wait is the surer one.
                arrivals.set(span, Math.max(arrival, arrivals.get(span)));
            }
        }
        return arrivals;
    }

    private static int entry(MergedGraph graph, int span, Lane responder) {
        int top = span;
        while (top != Spans.NONE
                && graph.tree().parent(top) != Spans.NONE
                && NetworkTraffic.sameProcess(graph.laneOf(graph.tree().parent(top)), responder)) {
            top = graph.tree().parent(top);
        }
        return top;
    }

    private static long arrival(ExchangeIndex calls, int exchange, int span, Lane responder) {
        Spans spans = calls.traffic.graph.spans();
        Transfers transfers = calls.traffic.transfers;
        long start = spans.start(span);
        int request = Math.min(
                calls.exchanges.lastRequest(exchange),
                transfers.lastArrivedBy(calls.exchanges.connection(exchange).requests(), start));
        boolean known = request >= calls.exchanges.firstRequest(exchange)
                && !spans.has(span, SpanFlag.NO_START)
                && !responder.host().kernel().losses().overlaps(transfers.arrived(request), start);
        return known ? transfers.arrived(request) : SocketQueueTimes.NOT_KNOWN;
    }
}
