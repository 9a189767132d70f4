package org.spanwake.engine.internal.store;

/**
 * Packs a page of a column for a file, usually to under half its size. Each long is taken as two ints, and each of
 * those is stored as its difference from the int two longs back, in as many hex digits as that needs. So a column of
 * times, of ints, or of a timeline's pairs of a time and a content, is each compared with its like.
 */
final class PagePacker {
    private static final int DIGIT_BITS = 4;
    /** The most longs that a page can take, with a spare one for reading past its end. */
    static final int MOST_LONGS = LongColumn.PAGE * (Long.SIZE + 2 * DIGIT_BITS) / Long.SIZE + 2;

    private PagePacker() {}

    /** Packs the first {@code count} values, and returns how many longs of {@code packed} they take. */
    static int pack(long[] values, int count, long[] packed) {
        int at = 0;
        packed[0] = 0;
        for (int i = 0; i < count; i++) {
            long earlier = i < 2 ? 0 : values[i - 2];
            at = write(packed, at, (int) values[i] - (int) earlier);
            at = write(packed, at, (int) (values[i] >> Integer.SIZE) - (int) (earlier >> Integer.SIZE));
        }
        return (at + Long.SIZE - 1) / Long.SIZE;
    }

    /** Appends a difference's number of digits and then its digits, of which the lowest bit is the sign. */
    private static int write(long[] packed, int at, int difference) {
        int unsigned = difference << 1 ^ difference >> 31;
        int digits = Integer.SIZE + DIGIT_BITS - 1 - Integer.numberOfLeadingZeros(unsigned) >> 2;
        long code = (unsigned & 0xFFFF_FFFFL) << DIGIT_BITS | digits;
        // Java takes a shift distance modulo 64.
        packed[at >>> 6] |= code << at;
        packed[(at >>> 6) + 1] = code >>> 1 >>> ~at;
        return at + DIGIT_BITS * (digits + 1);
    }

    static long[] unpack(long[] packed, int count) {
        long[] values = new long[count];
        int at = 0;
        for (int i = 0; i < count; i++) {
            long earlier = i < 2 ? 0 : values[i - 2];
            long low = read(packed, at);
            at += bits(low);
            long high = read(packed, at);
            at += bits(high);
            values[i] =
                    IntColumn.pair((int) earlier + difference(low), (int) (earlier >> Integer.SIZE) + difference(high));
        }
        return values;
    }

    private static long read(long[] packed, int at) {
        return packed[at >>> 6] >>> at | packed[(at >>> 6) + 1] << 1 << ~at;
    }

    private static int bits(long code) {
        return DIGIT_BITS * (((int) code & 0xF) + 1);
    }

    private static int difference(long code) {
        int unsigned = (int) ((code & (1L << bits(code)) - 1) >>> DIGIT_BITS);
        return unsigned >>> 1 ^ -(unsigned & 1);
    }
}
