package org.spanwake.ctf.decode;

/**
 * Defines how the selected fields of an event are stored in an array of longs. Each field has one word, its slot. The
 * words before the first slot hold a presence bit for each, which is set if the event has that field. The slot of a
 * string or an array holds its position and its extent (length).
 */
public final class Slots {
    /** The width of a position in a slot, which is enough to address every bit of a packet. */
    private static final int POSITION_BITS = 36;

    private Slots() {}

    /** How many words of presence bits precede this many slots. */
    public static int presenceWords(int slots) {
        return slots + Long.SIZE - 1 >>> 6;
    }

    public static boolean has(long[] words, int first, int slot) {
        return (words[first - 1 - (slot >>> 6)] >>> slot & 1) != 0;
    }

    static long range(long position, int extent) {
        return position | (long) extent << POSITION_BITS;
    }

    /** Where a string or an array starts, in bits from the packet's start. */
    public static long position(long word) {
        return word & (1L << POSITION_BITS) - 1;
    }

    /** The length of a string in bytes, or of an array in elements. */
    public static int extent(long word) {
        return (int) (word >>> POSITION_BITS);
    }
}
