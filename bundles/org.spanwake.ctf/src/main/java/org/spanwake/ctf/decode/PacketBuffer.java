package org.spanwake.ctf.decode;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A copy of part of a packet as an array of longs, for {@link PackedEventLoop}. The JVM reads an array with far fewer
 * instructions than a mapped file.
 */
final class PacketBuffer {
    private static final int WORDS = 1 << 11;

    /** Two spare words follow the copy, so a read may begin anywhere in it. */
    final long[] words = new long[WORDS + 2];

    /** The position of its first bit in the packet. */
    long origin;

    /** How many of its bits are the packet's content. */
    int bits;

    /**
     * Refills the buffer from a bit position, unless that position is still in the buffer's first half or the buffer
     * already reaches the end of the packet.
     */
    void refill(ByteBuffer data, long position, long limit) {
        if (position < origin + bits / 2 || (bits > 0 && origin + bits + Long.SIZE > limit)) {
            return;
        }
        origin = position & -Long.SIZE;
        int count = (int) Math.max(0, Math.min(WORDS, (limit - origin) / Long.SIZE));
        data.slice((int) (origin >>> 3), count * Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .asLongBuffer()
                .get(words, 0, count);
        bits = count * Long.SIZE;
    }

    void clear() {
        origin = 0;
        bits = 0;
    }

    /** Reads the 64 bits that start at bit position {@code at}. */
    static long read(long[] words, int at) {
        return words[at >>> 6] >>> at | words[(at >>> 6) + 1] << 1 << ~at;
    }
}
