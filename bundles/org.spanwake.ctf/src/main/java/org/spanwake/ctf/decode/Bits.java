package org.spanwake.ctf.decode;

import java.nio.ByteBuffer;

/** Reads integers of any width at any bit position of a little-endian buffer. */
public final class Bits {
    private Bits() {}

    public static long read(
            ByteBuffer data, long position, int bits, boolean signed, boolean bigEndian, boolean reversed) {
        int index = (int) (position >>> 3);
        int skipped = (int) position & 7;
        long top;
        if (skipped + bits <= Long.SIZE && index <= data.limit() - Long.BYTES) {
            long word = data.getLong(index);
            top = bigEndian ? Long.reverseBytes(word) << skipped : word << (Long.SIZE - skipped - bits);
        } else {
            top = bitByBit(data, position, bits, bigEndian) << (Long.SIZE - bits);
        }
        if (reversed) {
            top = Long.reverse(top) << (Long.SIZE - bits);
        }
        return signed ? top >> (Long.SIZE - bits) : top >>> (Long.SIZE - bits);
    }

    private static long bitByBit(ByteBuffer data, long position, int bits, boolean bigEndian) {
        long value = 0;
        for (int i = 0; i < bits; i++) {
            long at = position + i;
            long bit = (data.get((int) (at >>> 3)) >> (bigEndian ? 7 - (at & 7) : at & 7)) & 1;
            value |= bit << (bigEndian ? bits - 1 - i : i);
        }
        return value;
    }

    /** How many of a word's bytes, from the lowest, precede its first null. */
    public static int bytesBeforeNull(long word) {
        return Long.numberOfTrailingZeros((word - 0x0101_0101_0101_0101L) & ~word & 0x8080_8080_8080_8080L) >>> 3;
    }
}
