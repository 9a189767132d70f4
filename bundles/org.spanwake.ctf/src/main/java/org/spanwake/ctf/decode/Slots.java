package org.spanwake.ctf.decode;

/**
 * How the selected fields of an event lie in an array: a word for each, and before the first a bit for each, which is
 * set if the event has that field. The word of a string or an array holds its position and its extent.
 */
public final class Slots {
    /** A packet has fewer bits than this many can count. */
    private static final int POSITION_BITS = 36;

    private Slots() {}

    /** How many words come before the first of so many slots. */
    public static int presenceWords(int slots) {
        return slots + Long.SIZE - 1 >>> 6;
    }

    public static boolean has(long[] words, int first, int slot) {
        return (words[first - 1 - (slot >>> 6)] >>> slot & 1) != 0;
    }

    static long range(long position, int extent) {
        return position | (long) extent << POSITION_BITS;
    }

    /** In bits from the packet's start. */
    public static long position(long word) {
        return word & (1L << POSITION_BITS) - 1;
    }

    /** The bytes of a string, or the elements of an array. */
    public static int extent(long word) {
        return (int) (word >>> POSITION_BITS);
    }
}
