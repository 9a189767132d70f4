package org.spanwake.engine.internal.infer.network;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.kernel.Flow;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.Packets;
import org.spanwake.engine.internal.model.kernel.SentStream;

/** Matches a received packet to its first transmission, by addresses, ports and sequence range. */
public final class PacketMatcher {
    /** Where a packet came from: one of a host's {@link Transmissions}. */
    public record Origin(Host host, int transmission) {
        public long time() {
            return host.kernel().packets().transmissions().time(transmission);
        }

        private boolean isFromThread() {
            return host.kernel().packets().transmissions().sender(transmission) >= 0;
        }
    }

    private final List<Host> hosts;

    public PacketMatcher(List<Host> hosts) {
        this.hosts = hosts;
    }

    /** A packet's origin, or null. A coalesced packet is matched by its last byte, which completed it. */
    public @Nullable Origin origin(Host receiver, int packet) {
        Packets packets = receiver.kernel().packets();
        if (packets.length(packet) == 0) {
            return null;
        }
        Flow flow = packets.flow(packet);
        long arrival = packets.time(packet);
        int lastByte = packets.sequence(packet) + packets.length(packet) - 1;
        Origin best = null;
        for (Host host : hosts) {
            boolean local = host.index() == receiver.index();
            // Datagrams have no sequence numbers, so they can be paired only by their order on one clock.
            if (!local && (flow.isLoopback() || !flow.tcp())) {
                continue;
            }
            for (SentStream stream : host.kernel().packets().sent(flow)) {
                int sent = flow.tcp() ? stream.carrying(lastByte, arrival) : stream.lastBefore(arrival);
                Origin origin = new Origin(host, sent);
                if (sent >= 0 && !(local && origin.time() > arrival)) {
                    best = better(best, origin, arrival);
                }
            }
        }
        return best;
    }

    /** Prefers an origin that a thread sent, since a forwarding host resends from an interrupt; then the nearer. */
    private static Origin better(@Nullable Origin best, Origin other, long arrival) {
        if (best == null) {
            return other;
        } else if (best.isFromThread() != other.isFromThread()) {
            return best.isFromThread() ? best : other;
        }
        return Math.abs(arrival - other.time()) < Math.abs(arrival - best.time()) ? other : best;
    }
}
