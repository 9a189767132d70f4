package org.spanwake.engine.internal.infer.waits;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.spans.Spans;

/** Resolves the sleeps that a packet ended. */
final class PacketResolver implements WaitResolver {
    private static final Link UNIDENTIFIED = new Link(Wait.REPLY, "", new Resource(Resource.Kind.DEPENDENCY, ""));

    private final HostThreads threads;
    private final ExchangeIndex calls;
    private final NetworkTraffic traffic;
    private final PlaceholderLanes fixed;

    PacketResolver(HostThreads threads, ExchangeIndex calls, PlaceholderLanes fixed) {
        this.threads = threads;
        this.calls = calls;
        this.traffic = calls.traffic;
        this.fixed = fixed;
    }

    @Override
    public boolean link(Sleep sleep) {
        if (sleep.activity() != Activity.WOKEN_BY_PACKET) {
            return false;
        }
        BackwardLaneWriter trail = new BackwardLaneWriter(threads.graph, sleep.lane(), sleep.start(), sleep.end());
        int packet = threads.wakingPacket(sleep.lane(), sleep.entry());
        int transfer = traffic.transfers.of(threads.host, packet);
        boolean isRequest = traffic.connections.isRequest(transfer);
        if (packet < 0) {
            trail.network(sleep.start(), UNIDENTIFIED, false);
        } else if (traffic.connections.of(transfer) != null && !isRequest) {
            int exchange = calls.exchangeOf(transfer);
            // A reader may have been waiting since before another thread sent the request.
            new RemoteCallWalk(calls, fixed, trail, sleep.isOwned() ? sleep.owner() : calls.spanOf(exchange))
                    .explain(exchange, transfer);
            trail.unknown(sleep.start(), UnknownReason.IDLE);
        } else if (isRequest && !sleep.isOwned()) {
            trail.unknown(sleep.start(), UnknownReason.IDLE);
        } else {
            explainOther(sleep, trail, packet, transfer);
        }
        trail.write();
        return true;
    }

    /** More of its own request, room to send, or a callback. Only a sender that works for the sleeper is followed. */
    private void explainOther(Sleep sleep, BackwardLaneWriter trail, int packet, int transfer) {
        Link peer = new Link(
                Wait.REPLY, threads.kernel.packets().flow(packet).source().toString());
        Lane sender = traffic.sender(transfer);
        int theirs = sender == null ? Spans.NONE : calls.senders.owner(transfer);
        if (sender != null && theirs != Spans.NONE && threads.graph.tree().isBelow(theirs, sleep.owner())) {
            trail.network(traffic.transfers.sent(transfer), peer, true);
            trail.link(sleep.start(), sender, peer);
        }
        trail.network(sleep.start(), peer, sender != null);
    }
}
