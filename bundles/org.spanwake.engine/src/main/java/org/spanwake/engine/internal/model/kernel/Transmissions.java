package org.spanwake.engine.internal.model.kernel;

import java.util.BitSet;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.LongColumn;

/** Records when a host first sent each range of bytes, or each datagram. They are numbered in order of time. */
public final class Transmissions {
    final LongColumn starts = new LongColumn();
    final LongColumn ends = new LongColumn();
    final LongColumn resendTimes = new LongColumn();
    private final LongColumn times = new LongColumn();
    private final IntColumn senders = new IntColumn();
    private final IntColumn acknowledgements = new IntColumn();
    private final BitSet synFlags = new BitSet();
    private final BitSet emptyFinFlags = new BitSet();

    int add(long time, long start, long end, PacketHeader header, int sender) {
        int transmission = size();
        starts.add(start);
        ends.add(end);
        times.add(time);
        resendTimes.add(time);
        senders.add(sender);
        acknowledgements.add(header.acknowledged);
        synFlags.set(transmission, header.opens);
        emptyFinFlags.set(transmission, header.closes && header.payload == 0);
        return transmission;
    }

    void visit(int transmission, ObservedFlow flow, Packets.SegmentVisitor visitor) {
        long start = starts.get(transmission);
        visitor.visit(flow, (int) start, (int) (ends.get(transmission) - start), acknowledgements.get(transmission));
    }

    public int size() {
        return times.size();
    }

    public long time(int transmission) {
        return times.get(transmission);
    }

    /** When it was last sent while its receiver had not acknowledged it. Equal to its time if it was sent once. */
    public long resent(int transmission) {
        return resendTimes.get(transmission);
    }

    /** The thread that sent it, or -1 where an interrupt did. */
    public int sender(int transmission) {
        return senders.get(transmission);
    }

    /** Whether it is a SYN. */
    public boolean opens(int transmission) {
        return synFlags.get(transmission);
    }

    /** Whether it is a FIN with no data. */
    public boolean onlyCloses(int transmission) {
        return emptyFinFlags.get(transmission);
    }
}
