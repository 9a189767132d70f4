package org.spanwake.engine.internal.kernel;

import com.carrotsearch.hppc.IntObjectHashMap;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.spanwake.engine.internal.column.IntColumn;
import org.spanwake.engine.internal.column.Interner;
import org.spanwake.engine.internal.column.LongColumn;

/** The packets that a host received, in order of time, and those that it sent, by flow. */
public final class Packets implements Serializable {
    private static final long serialVersionUID = 1L;

    /** How many transmissions are kept of a flow that no traced host is known to receive. */
    static final int UNMATCHED_PER_FLOW = 64;

    final Interner<Flow> flows = new Interner<>();
    private final IntObjectHashMap<List<SentStream>> sent = new IntObjectHashMap<>();
    private final BitSet receivedFlows = new BitSet();
    private final LongColumn times = new LongColumn();
    private final IntColumn flowIds = new IntColumn();
    private final IntColumn sequences = new IntColumn();
    private final IntColumn payloads = new IntColumn();
    private final BitSet openers = new BitSet();
    private final BitSet closers = new BitSet();
    private final IntColumn predecessors = new IntColumn();

    /** Marks flows that another traced host receives, so that all their transmissions are kept. */
    void expect(Set<Flow> receivedElsewhere) {
        receivedElsewhere.forEach(flow -> receivedFlows.set(flows.id(flow)));
    }

    void send(long time, PacketHeader header, int sender) {
        int length = header.payload + (header.opens || header.closes ? 1 : 0);
        if (length == 0) {
            return;
        }
        List<SentStream> streams = sent.get(header.flow);
        if (streams == null) {
            streams = new ArrayList<>(1);
            sent.put(header.flow, streams);
        }
        boolean tcp = flows.get(header.flow).tcp();
        if (streams.isEmpty()
                || (tcp && !streams.get(streams.size() - 1).continuesWith(header.sequence, header.opens))) {
            streams.add(new SentStream(header.sequence));
        }
        SentStream stream = streams.get(streams.size() - 1);
        if (tcp) {
            stream.add(time, header.sequence, length, sender);
        } else {
            stream.addDatagram(time, sender);
        }
        if (!receivedFlows.get(header.flow)) {
            stream.keepOnly(UNMATCHED_PER_FLOW);
        }
    }

    int receive(long time, PacketHeader header, int predecessor) {
        int packet = times.size();
        receivedFlows.set(header.flow);
        times.add(time);
        flowIds.add(header.flow);
        sequences.add(header.sequence);
        payloads.add(header.payload);
        openers.set(packet, header.opens);
        closers.set(packet, header.closes);
        predecessors.add(predecessor);
        return packet;
    }

    /** One for each connection that has used the flow's addresses and ports. */
    public List<SentStream> sent(Flow flow) {
        List<SentStream> streams = sent.get(flows.find(flow));
        return streams == null ? List.of() : streams;
    }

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
        return payload(packet) + (opens(packet) || closers.get(packet) ? 1 : 0);
    }

    public boolean opens(int packet) {
        return openers.get(packet);
    }

    /** The packet that the same run of an interrupt handler received before this one, or -1. */
    public int predecessor(int packet) {
        return predecessors.get(packet);
    }
}
