package org.spanwake.engine.internal.kernel;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.LongArrayList;
import java.io.Serializable;
import org.spanwake.engine.internal.column.Sorted;

/**
 * The first transmission of each range of bytes in one direction of one connection, or the datagrams of a UDP flow. A
 * retransmission is left out, so a range that had to be sent again counts as in flight from the first attempt.
 */
public final class SentStream implements Serializable {
    private static final long serialVersionUID = 1L;

    /** A jump of the sequence number beyond any window is a new connection whose SYN was not seen. */
    private static final int MAX_JUMP = 1 << 30;

    private final LongArrayList starts = new LongArrayList();
    private final LongArrayList ends = new LongArrayList();
    private final LongArrayList times = new LongArrayList();
    private final IntArrayList senders = new IntArrayList();
    /** The highest sequence number so far, unwrapped. */
    private long reached;

    SentStream(int firstSequence) {
        reached = Integer.toUnsignedLong(firstSequence);
    }

    boolean continuesWith(int sequence, boolean opens) {
        long distance = sequence - (int) reached;
        return opens ? distance == -1 : Math.abs(distance) < MAX_JUMP;
    }

    void add(long time, int sequence, int length, int sender) {
        long start = reached + (sequence - (int) reached);
        if (start + length > reached) {
            starts.add(Math.max(start, reached));
            reached = start + length;
            ends.add(reached);
            times.add(time);
            senders.add(sender);
        }
    }

    void addDatagram(long time, int sender) {
        add(time, (int) reached, 1, sender);
    }

    /** Drops all but the last {@code count} transmissions, once there are twice as many. */
    void keepOnly(int count) {
        if (size() >= 2 * count) {
            int dropped = size() - count;
            starts.removeRange(0, dropped);
            ends.removeRange(0, dropped);
            times.removeRange(0, dropped);
            senders.removeRange(0, dropped);
        }
    }

    public int size() {
        return times.size();
    }

    /** The transmission that first carried a byte, or -1. Where numbers wrapped, the one nearest to a time. */
    public int carrying(int sequence, long near) {
        long around = ends.get(Math.max(0, lastBefore(near)));
        long position = around + (sequence - (int) around);
        int found = Sorted.floor(starts, position);
        return found >= 0 && position < ends.get(found) ? found : -1;
    }

    /** The last transmission at or before a time, or -1. */
    public int lastBefore(long time) {
        return Sorted.floor(times, time);
    }

    public long time(int transmission) {
        return times.get(transmission);
    }

    /** The thread that sent it, or -1 where an interrupt did. */
    public int sender(int transmission) {
        return senders.get(transmission);
    }
}
