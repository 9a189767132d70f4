package org.spanwake.engine.internal.model.kernel;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.LongIntHashMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Interner;
import org.spanwake.engine.internal.store.LongColumn;

/** Records the packets that a host received, in order of time, and those that it sent, by flow. */
public final class Packets {
    private final Interner<Flow> flows = new Interner<>();
    private final LongIntHashMap flowsByHash = new LongIntHashMap();
    private final IntObjectHashMap<List<SentStream>> sent = new IntObjectHashMap<>();
    private final Transmissions transmissions = new Transmissions();
    private final IntIntHashMap reverseFlows = new IntIntHashMap();
    private final LongColumn times = new LongColumn();
    private final IntColumn flowIds = new IntColumn();
    private final IntColumn sequences = new IntColumn();
    private final IntColumn payloads = new IntColumn();
    private final BitSet synFlags = new BitSet();
    private final BitSet finFlags = new BitSet();
    private final IntColumn predecessors = new IntColumn();

    /** The number of a packet's flow. It allocates nothing for a flow that it has seen before. */
    private int flowOf(PacketHeader header) {
        int flow = flowsByHash.getOrDefault(header.hash(), -1);
        if (flow < 0 || !header.isOf(flows.get(flow))) {
            flow = flows.id(header.flow());
            flowsByHash.put(header.hash(), flow);
        }
        return flow;
    }

    /** The flow on which the answers to a packet come. */
    public Flow answersTo(PacketHeader header) {
        return flows.get(flowOf(header)).reversed();
    }

    public void send(long time, PacketHeader header, int sender) {
        int flow = flowOf(header);
        noteAcknowledgement(header, flow);
        int length = header.payload + (header.opens || header.closes ? 1 : 0);
        if (length == 0) {
            return;
        }
        List<SentStream> streams = sent.get(flow);
        if (streams == null) {
            streams = new ArrayList<>(1);
            sent.put(flow, streams);
        }
        boolean tcp = flows.get(flow).tcp();
        if (streams.isEmpty()
                || (tcp && !streams.get(streams.size() - 1).continuesWith(header.sequence, header.opens))) {
            streams.add(new SentStream(transmissions, header));
        }
        SentStream stream = streams.get(streams.size() - 1);
        if (tcp) {
            stream.addSegment(time, header, length, sender);
        } else {
            stream.addDatagram(time, header, sender);
        }
    }

    /** Marks the bytes that a packet acknowledges as delivered. That holds even if the packet itself is then lost. */
    private void noteAcknowledgement(PacketHeader header, int flow) {
        if (!header.acknowledges) {
            return;
        } else if (!reverseFlows.containsKey(flow)) {
            reverseFlows.put(flow, flows.id(flows.get(flow).reversed()));
        }
        List<SentStream> streams = sent.get(reverseFlows.get(flow));
        if (streams != null) {
            streams.get(streams.size() - 1).acknowledge(header.acknowledged);
        }
    }

    /** Whether a packet that is being sent is one that was received, so that this host only forwards it. */
    public boolean forwards(int packet, PacketHeader header) {
        return packet >= 0 && flowIds.get(packet) == flowOf(header) && sequences.get(packet) == header.sequence;
    }

    public int receive(long time, PacketHeader header, int predecessor) {
        int packet = times.size();
        int flow = flowOf(header);
        noteAcknowledgement(header, flow);
        times.add(time);
        flowIds.add(flow);
        sequences.add(header.sequence);
        payloads.add(header.payload);
        synFlags.set(packet, header.opens);
        finFlags.set(packet, header.closes);
        predecessors.add(predecessor);
        return packet;
    }

    public Transmissions transmissions() {
        return transmissions;
    }

    /** All flows that the host sent or received on, and their reverses. */
    public List<Flow> flows() {
        return flows.values();
    }

    /** What was sent on a flow, with a stream for each connection that has used its addresses and ports. */
    public List<SentStream> sent(Flow flow) {
        List<SentStream> streams = sent.get(flows.find(flow));
        return streams == null ? List.of() : streams;
    }

    /** The number of received packets. */
    public int received() {
        return times.size();
    }

    public long time(int packet) {
        return times.get(packet);
    }

    public Flow flow(int packet) {
        return flows.get(flowIds.get(packet));
    }

    public int sequence(int packet) {
        return sequences.get(packet);
    }

    public int payload(int packet) {
        return payloads.get(packet);
    }

    /** How many sequence numbers it takes: its payload, and one for a SYN or a FIN. None for a bare acknowledgement. */
    public int length(int packet) {
        return payload(packet) + (opens(packet) || finFlags.get(packet) ? 1 : 0);
    }

    public boolean opens(int packet) {
        return synFlags.get(packet);
    }

    /** The packet that the same run of an interrupt handler received before this one, or -1. */
    public int predecessor(int packet) {
        return predecessors.get(packet);
    }
}
