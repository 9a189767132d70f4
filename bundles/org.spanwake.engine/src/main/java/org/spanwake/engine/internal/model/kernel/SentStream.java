package org.spanwake.engine.internal.model.kernel;

import com.carrotsearch.hppc.IntArrayList;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.store.Sorted;

/** The {@link Transmissions} in one direction of one TCP connection, or those of a UDP flow. */
public final class SentStream {
    /** A jump of the sequence number beyond any window is a new connection whose SYN was not seen. */
    private static final int MAX_JUMP = 1 << 30;

    private final Transmissions all;
    private final IntArrayList own = new IntArrayList(2);

    /** The hash of the name of the first device that its packets pass. */
    private final int device;

    /** The highest sequence number so far, unwrapped. */
    private long reached;

    /** The receiver is known to have all bytes before this one. */
    private long acknowledged = Long.MIN_VALUE;

    SentStream(Transmissions all, PacketHeader first) {
        this.all = all;
        device = first.device;
        reached = Integer.toUnsignedLong(first.sequence);
    }

    boolean continuesWith(int sequence, boolean opens) {
        long distance = sequence - (int) reached;
        return opens ? distance == -1 : Math.abs(distance) < MAX_JUMP;
    }

    void addSegment(long time, PacketHeader header, int length, int sender) {
        long start = unwrap(header.sequence);
        // A packet is announced again by each device of a stack, such as a bond and its member.
        if (start < reached && header.device == device) {
            markResent(time, Math.max(start, acknowledged), Math.min(reached, start + length));
        }
        if (start + length > reached) {
            own.add(all.add(time, Math.max(start, reached), start + length, header, sender));
            reached = start + length;
        }
    }

    private void markResent(long time, long from, long to) {
        for (int i = placeOf(to - 1); from < to && i >= 0 && all.ends.get(own.get(i)) > from; i--) {
            all.resendTimes.set(own.get(i), time);
        }
    }

    void addDatagram(long time, PacketHeader header, int sender) {
        own.add(all.add(time, reached, ++reached, header, sender));
    }

    void acknowledge(int sequence) {
        long position = unwrap(sequence);
        if (position <= reached) {
            acknowledged = Math.max(acknowledged, position);
        }
    }

    private long unwrap(int sequence) {
        return reached + (sequence - (int) reached);
    }

    private int placeOf(long position) {
        return Sorted.floor(own.size(), i -> all.starts.get(own.get(i)), position);
    }

    /** In order of time. */
    public IntStream transmissions() {
        return IntStream.range(0, own.size()).map(own::get);
    }

    /** The transmission that first carried a byte, or -1. Where numbers wrapped, the one nearest to a time. */
    public int carrying(int sequence, long near) {
        long around = all.ends.get(Math.max(own.get(0), lastBefore(near)));
        long position = around + (sequence - (int) around);
        int place = placeOf(position);
        return place >= 0 && position < all.ends.get(own.get(place)) ? own.get(place) : -1;
    }

    /** The last transmission at or before a time, or -1. */
    public int lastBefore(long time) {
        int place = Sorted.floor(own.size(), i -> all.time(own.get(i)), time);
        return place < 0 ? -1 : own.get(place);
    }
}
