package org.spanwake.engine.internal.model.kernel;

import com.carrotsearch.hppc.IntArrayList;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.store.Sorted;

/** Tracks what a host sent in one direction of one TCP connection, or on one UDP flow, as {@link Transmissions}. */
public final class SentStream {

    private final Transmissions ofHost;
    private final IntArrayList ofStream = new IntArrayList(2);

    /** The first device that its packets pass. */
    private final String device;

    /** The sequence number after the last byte that was sent, unwrapped to 64 bits. */
    private long nextSequence;

    /** The receiver is known to have all bytes before this one. */
    private long acknowledged = Long.MIN_VALUE;

    SentStream(Transmissions ofHost, PacketHeader first) {
        this.ofHost = ofHost;
        device = first.device;
        nextSequence = Integer.toUnsignedLong(first.sequence);
    }

    void add(long time, PacketHeader header, int sender) {
        if (header.tcp) {
            addSegment(time, header, header.length(), sender);
        } else {
            ofStream.add(ofHost.add(time, nextSequence, ++nextSequence, header, sender));
        }
    }

    private void addSegment(long time, PacketHeader header, int length, int sender) {
        long start = unwrap(header.sequence);
        // Each device of a stack, such as a bond and its member, reports a packet. Only the first device counts.
        if (start < nextSequence && header.device.equals(device)) {
            markResent(time, Math.max(start, acknowledged), Math.min(nextSequence, start + length));
        }
        if (start + length > nextSequence) {
            ofStream.add(ofHost.add(time, Math.max(start, nextSequence), start + length, header, sender));
            nextSequence = start + length;
        }
    }

    private void markResent(long time, long from, long to) {
        for (int i = indexOf(to - 1); from < to && i >= 0 && ofHost.ends.get(ofStream.get(i)) > from; i--) {
            ofHost.resendTimes.set(ofStream.get(i), time);
        }
    }

    void acknowledge(int sequence) {
        long position = unwrap(sequence);
        if (position <= nextSequence) {
            acknowledged = Math.max(acknowledged, position);
        }
    }

    private long unwrap(int sequence) {
        return nextSequence + (sequence - (int) nextSequence);
    }

    private int indexOf(long position) {
        return Sorted.floor(ofStream.size(), i -> ofHost.starts.get(ofStream.get(i)), position);
    }

    /** The stream's transmissions, in order of time. */
    public IntStream transmissions() {
        return IntStream.range(0, ofStream.size()).map(ofStream::get);
    }

    /** The transmission that first carried a byte, or -1. If sequence numbers wrapped, the one nearest in time. */
    public int carrying(int sequence, long near) {
        long around = ofHost.ends.get(Math.max(ofStream.get(0), lastBefore(near)));
        long position = around + (sequence - (int) around);
        int index = indexOf(position);
        return index >= 0 && position < ofHost.ends.get(ofStream.get(index)) ? ofStream.get(index) : -1;
    }

    /**
     * The last transmission by a time that a thread sent or that is a SYN, or -1. It looks at no more than {@code
     * most}.
     */
    public int lastWrite(long time, int most) {
        int last = Sorted.floor(ofStream.size(), i -> ofHost.time(ofStream.get(i)), time);
        for (int i = last; i >= 0 && i > last - most; i--) {
            if (ofHost.sender(ofStream.get(i)) >= 0 || ofHost.opens(ofStream.get(i))) {
                return ofStream.get(i);
            }
        }
        return -1;
    }

    /** The last transmission at or before a time, or -1. */
    public int lastBefore(long time) {
        int index = Sorted.floor(ofStream.size(), i -> ofHost.time(ofStream.get(i)), time);
        return index < 0 ? -1 : ofStream.get(index);
    }
}
