package org.spanwake.engine.internal.model.kernel;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.LongIntHashMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Interner;
import org.spanwake.engine.internal.store.LongColumn;

/** Records the packets that a host received, in order of time, and those that it sent, by flow. */
public final class Packets {
    /** Takes the numbers of a TCP segment. {@code acknowledged} is 0 if the segment acknowledges nothing. */
    public interface SegmentVisitor {
        void visit(ObservedFlow flow, int sequence, int length, int acknowledged);
    }

    /** The translations on one host that are followed back. They form a circle if one undoes another. */
    private static final int MAX_TRANSLATIONS = 4;

    private final Interner<Flow> addresses = new Interner<>();
    private final LongIntHashMap addressesByHash = new LongIntHashMap();
    private final IntIntHashMap reversedAddresses = new IntIntHashMap();
    private final IntObjectHashMap<ObservedFlow> latestByAddresses = new IntObjectHashMap<>();
    private final List<ObservedFlow> observedFlows = new ArrayList<>();
    private final Map<Flow, List<SentStream>> sent = new LinkedHashMap<>();
    private final Transmissions transmissions = new Transmissions();

    // The received packets.
    private final LongColumn times = new LongColumn();
    private final IntColumn flowIndexes = new IntColumn();
    private final IntColumn sequences = new IntColumn();
    private final IntColumn acknowledgements = new IntColumn();
    private final IntColumn payloads = new IntColumn();
    private final BitSet synFlags = new BitSet();
    private final BitSet finFlags = new BitSet();
    private final BitSet passedOn = new BitSet();
    private final IntColumn predecessors = new IntColumn();

    /** Finds a packet's flow. It allocates nothing for a flow that it has seen before. */
    private ObservedFlow observe(PacketHeader header) {
        int id = addressesByHash.getOrDefault(header.hash(), -1);
        if (id < 0 || !header.isOf(addresses.get(id))) {
            id = addresses.id(header.flow());
            addressesByHash.put(header.hash(), id);
        }
        ObservedFlow flow = latestByAddresses.get(id);
        if (flow == null || !flow.take(header)) {
            flow = new ObservedFlow(observedFlows.size(), addresses.get(id), header.sequence);
            observedFlows.add(flow);
            latestByAddresses.put(id, flow);
        }
        if (header.acknowledges) {
            noteAcknowledgement(flow, id, header.acknowledged);
        }
        return flow;
    }

    /** Marks the bytes that a packet acknowledges as delivered. That holds even if the packet itself is then lost. */
    private void noteAcknowledgement(ObservedFlow flow, int id, int acknowledged) {
        if (!reversedAddresses.containsKey(id)) {
            reversedAddresses.put(id, addresses.id(addresses.get(id).reversed()));
        }
        ObservedFlow reverse = latestByAddresses.get(reversedAddresses.get(id));
        if (flow.reverse == null && reverse != flow) {
            flow.reverse = reverse;
        }
        // The bytes may have been sent under other addresses.
        for (int step = 0; reverse != null && step <= MAX_TRANSLATIONS; step++) {
            if (reverse.sent != null) {
                reverse.sent.acknowledge(acknowledged);
            }
            reverse = reverse.previous;
        }
    }

    /** Records a packet that began on this host, and returns its flow. The sender is a thread, or -1. */
    public ObservedFlow send(long time, PacketHeader header, int sender) {
        ObservedFlow flow = observe(header);
        if (header.length() > 0) {
            if (flow.sent == null) {
                flow.sent = new SentStream(transmissions, header);
            }
            flow.sent.add(time, header, sender);
            flow.written |= sender >= 0;
        }
        return flow;
    }

    public int receive(long time, PacketHeader header, int predecessor) {
        int packet = times.size();
        times.add(time);
        flowIndexes.add(observe(header).index);
        sequences.add(header.sequence);
        acknowledgements.add(header.acknowledged);
        payloads.add(header.payload);
        synFlags.set(packet, header.opens);
        finFlags.set(packet, header.closes);
        predecessors.add(predecessor);
        return packet;
    }

    /**
     * If a header is that of a received packet at its next device, notes so and returns true. Translation changes
     * addresses and ports, but not TCP's numbers. A packet without numbers must keep its addresses.
     */
    public boolean passOn(int packet, PacketHeader header) {
        ObservedFlow before = observed(packet);
        boolean numbered = header.sequence != 0 || header.acknowledged != 0;
        if (sequence(packet) != header.sequence
                || acknowledgements.get(packet) != header.acknowledged
                || !(numbered || header.isOf(before.addresses()))) {
            return false;
        }
        passedOn.set(packet);
        ObservedFlow after = observe(header);
        if (after != before && after.previous == null) {
            after.previous = before;
        }
        return true;
    }

    public List<ObservedFlow> observedFlows() {
        return observedFlows;
    }

    /** Visits the TCP segments that the host received, and then those that it sent. */
    public void forEachSegment(SegmentVisitor visitor) {
        for (int packet = 0; packet < received(); packet++) {
            if (length(packet) > 0 && observed(packet).addresses().tcp()) {
                visitor.visit(observed(packet), sequence(packet), length(packet), acknowledgements.get(packet));
            }
        }
        for (ObservedFlow flow : observedFlows) {
            if (flow.sent != null && flow.addresses().tcp()) {
                flow.sent.transmissions().forEach(one -> transmissions.visit(one, flow, visitor));
            }
        }
    }

    /**
     * Fills {@link #sentFlows} and {@link #sent}. Call it once each flow has been {@link ObservedFlow#identify
     * identified}.
     */
    public void groupSent() {
        sent.clear();
        for (ObservedFlow flow : observedFlows) {
            if (flow.sent != null && !flow.copy) {
                sent.computeIfAbsent(flow.endToEnd(), unused -> new ArrayList<>(1))
                        .add(flow.sent);
            }
        }
    }

    /** The last {@link SentStream#lastWrite write} that a received packet can answer, or -1. */
    public int lastWrite(int packet, int most) {
        return sent(flow(packet).reversed()).stream()
                .mapToInt(stream -> stream.lastWrite(time(packet), most))
                .max()
                .orElse(-1);
    }

    public Transmissions transmissions() {
        return transmissions;
    }

    public Set<Flow> sentFlows() {
        return sent.keySet();
    }

    /** What was sent on a flow, with a stream for each connection that has used its addresses and ports. */
    public List<SentStream> sent(Flow flow) {
        return sent.getOrDefault(flow, List.of());
    }

    /** The number of received packets. */
    public int received() {
        return times.size();
    }

    public long time(int packet) {
        return times.get(packet);
    }

    private ObservedFlow observed(int packet) {
        return observedFlows.get(flowIndexes.get(packet));
    }

    /** A packet's flow, {@link ObservedFlow#endToEnd from end to end}. */
    public Flow flow(int packet) {
        return observed(packet).endToEnd();
    }

    public int sequence(int packet) {
        return sequences.get(packet);
    }

    public int payload(int packet) {
        return payloads.get(packet);
    }

    /** As {@link PacketHeader#length}. */
    public int length(int packet) {
        return payload(packet) + (opens(packet) || finFlags.get(packet) ? 1 : 0);
    }

    public boolean opens(int packet) {
        return synFlags.get(packet);
    }

    /** Whether it went on to another device, and so did not reach a socket from this one. */
    public boolean isPassedOn(int packet) {
        return passedOn.get(packet);
    }

    /**
     * The packet before this one in its batch, or -1. The kernel may have traced a whole batch before it delivered any.
     */
    public int predecessor(int packet) {
        return predecessors.get(packet);
    }
}
