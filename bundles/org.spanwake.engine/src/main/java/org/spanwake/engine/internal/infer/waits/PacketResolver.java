package org.spanwake.engine.internal.infer.waits;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.Flow;
import org.spanwake.engine.internal.model.spans.Spans;

/** Resolves the sleeps that a packet ended. */
record PacketResolver(HostContext context) implements WaitResolver {
    private static final Link UNIDENTIFIED = new Link(Wait.REPLY, "", new Resource(Resource.Kind.DEPENDENCY, ""));

    @Override
    public boolean link(Sleep sleep) {
        if (sleep.activity() != Activity.WOKEN_BY_PACKET) {
            return false;
        }
        HostThreads threads = context.threads();
        ExchangeIndex exchangeIndex = context.exchangeIndex();
        BackwardLaneWriter writer = new BackwardLaneWriter(threads.graph, sleep.lane(), sleep.start(), sleep.end());
        int packet = threads.wakingPacket(sleep.lane(), sleep.entry());
        int transfer = exchangeIndex.traffic.transfers.of(threads.host, packet);
        if (packet < 0) {
            writer.network(sleep.start(), UNIDENTIFIED, false);
        } else if (exchangeIndex.traffic.connections.isResponse(transfer)) {
            int exchange = exchangeIndex.exchangeOf(transfer);
            int span = sleep.isOwned() ? sleep.owner() : exchangeIndex.spanOf(exchange);
            new RemoteCallWalk(context, writer, span).explain(exchange, transfer);
            // A reader may have been waiting since before another thread sent the request.
            writer.unknown(sleep.start(), UnknownReason.IDLE);
        } else if (exchangeIndex.traffic.connections.isRequest(transfer) && !sleep.isOwned()) {
            writer.unknown(sleep.start(), UnknownReason.IDLE);
        } else {
            explainOther(sleep, writer, packet, transfer);
        }
        writer.write();
        return true;
    }

    /**
     * Explains a wait for more of a request, for room to send, or for a callback. The path goes on to the sender only
     * if the sender's span is below the sleeper's.
     */
    private void explainOther(Sleep sleep, BackwardLaneWriter writer, int packet, int transfer) {
        NetworkTraffic traffic = context.exchangeIndex().traffic;
        Flow flow = context.threads().kernel.packets().flow(packet);
        Link peer = new Link(Wait.REPLY, flow.source().toString());
        Lane sender = traffic.sender(transfer);
        int senderSpan = traffic.currentSpan(transfer);
        if (sender != null && senderSpan != Spans.NONE && traffic.graph.tree().isBelow(senderSpan, sleep.owner())) {
            writer.network(traffic.transfers.sent(transfer), peer, true);
            writer.link(sleep.start(), sender, peer);
        }
        writer.network(sleep.start(), peer, sender != null);
    }
}
