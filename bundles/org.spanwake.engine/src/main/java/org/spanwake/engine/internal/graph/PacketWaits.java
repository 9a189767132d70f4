package org.spanwake.engine.internal.graph;

import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.hosts.PacketMatcher;
import org.spanwake.engine.internal.kernel.Flow;
import org.spanwake.engine.internal.kernel.Packets;
import org.spanwake.engine.internal.kernel.SocketReads;
import org.spanwake.engine.internal.recording.Counter;
import org.spanwake.engine.internal.recording.Counters;

/** Splits a wait that a packet ended: a link to its sender until it was sent, then the time in flight. */
final class PacketWaits {
    private final MergedGraph graph;
    private final Counters counters;
    private final PacketMatcher matcher;

    PacketWaits(MergedGraph graph, Counters counters) {
        this.graph = graph;
        this.counters = counters;
        this.matcher = new PacketMatcher(graph.hosts());
    }

    /** Fills {@code out} between two times with the wait for the packet that ended an entry of a lane's thread. */
    void add(Lane out, Lane lane, int entry, long start, long end) {
        Packets packets = lane.host().kernel().packets();
        int packet = wakingPacket(lane, entry, packets);
        int peer = graph.link(
                Wait.REPLY, packet < 0 ? "" : packets.flow(packet).source().toString(), false);
        PacketMatcher.Origin origin = packet < 0 ? null : matcher.origin(lane.host(), packet);
        long sent = start;
        if (origin != null && origin.thread() >= 0) {
            counters.raise(Counter.PACKETS_BEFORE_SENDING, origin.time() > packets.time(packet) ? 1 : 0);
            sent = Math.max(start, origin.time());
            if (sent > start) {
                out.addLink(start, graph.lane(origin.host(), origin.thread()), peer);
            }
        }
        if (sent < end) {
            out.add(sent, State.NETWORK, peer, origin == null ? 1 : 0);
        }
    }

    /**
     * A driver may announce a batch of packets before it delivers any, so the last one is not always the waker. Where
     * the batch has several flows, the socket that the thread reads next decides.
     */
    private static int wakingPacket(Lane lane, int entry, Packets packets) {
        Timeline states = lane.thread().states();
        int last = states.first(entry);
        boolean mixed = false;
        for (int packet = last; packet >= 0 && !mixed; packet = packets.predecessor(packet)) {
            mixed = !packets.flow(packet).equals(packets.flow(last));
        }
        if (!mixed || packets.flow(last).isLoopback()) {
            return last;
        }
        int nextSleep = entry + 1;
        while (nextSleep < states.last() && lane.thread().activity(nextSleep).isAwake()) {
            nextSleep++;
        }
        SocketReads reads = lane.host().kernel().socketReads();
        Set<Flow> read = reads.between(
                        lane.thread().index(), states.end(entry), states.start(Math.min(nextSleep, states.last())))
                .mapToObj(r -> reads.socket(r).incoming())
                .collect(Collectors.toCollection(HashSet::new));
        int packet = last;
        while (packet >= 0 && !read.contains(packets.flow(packet))) {
            packet = packets.predecessor(packet);
        }
        return packet;
    }
}
