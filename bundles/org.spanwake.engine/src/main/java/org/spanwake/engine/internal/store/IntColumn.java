package org.spanwake.engine.internal.store;

import java.util.Arrays;
import java.util.stream.IntStream;

/** A list of ints that can leave the heap. They are stored in pairs in a {@link LongColumn}. */
public final class IntColumn {
    final LongColumn pairs;
    private int size;

    public IntColumn() {
        this(new LongColumn(), 0);
    }

    IntColumn(LongColumn pairs, int size) {
        this.pairs = pairs;
        this.size = size;
    }

    public static IntColumn filled(int size, int value) {
        return new IntColumn(LongColumn.filled((size + 1) / 2, pair(value, value)), size);
    }

    public static IntColumn of(int[] values) {
        IntColumn column = new IntColumn();
        for (int value : values) {
            column.add(value);
        }
        return column;
    }

    static long pair(int first, int second) {
        return first & 0xFFFF_FFFFL | (long) second << Integer.SIZE;
    }

    /** The first int of a pair for an even index, else the second. Java takes the shift distance modulo 64. */
    static int half(long pair, int index) {
        return (int) (pair >> index * Integer.SIZE);
    }

    static long withHalf(long pair, int index, int value) {
        return (index & 1) == 0 ? pair(value, half(pair, 1)) : pair((int) pair, value);
    }

    public int size() {
        return size;
    }

    public int get(int index) {
        return half(pairs.get(index >>> 1), index);
    }

    public void set(int index, int value) {
        pairs.set(index >>> 1, withHalf(pairs.get(index >>> 1), index, value));
    }

    public void add(int value) {
        if ((size & 1) == 0) {
            pairs.add(value);
        } else {
            set(size, value);
        }
        size++;
    }

    public IntStream stream() {
        return IntStream.range(0, size).map(this::get);
    }

    public int[] toArray() {
        int[] copy = new int[size];
        Arrays.setAll(copy, this::get);
        return copy;
    }
}
