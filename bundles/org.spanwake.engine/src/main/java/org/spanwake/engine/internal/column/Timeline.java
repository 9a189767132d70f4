package org.spanwake.engine.internal.column;

import java.util.Arrays;

/**
 * Entries that tile all of time: each lasts until the next starts, and the first starts at {@link Long#MIN_VALUE}. An
 * entry has up to three int columns.
 */
public final class Timeline {
    private final int width;
    private long[] starts = new long[4];
    private int[] values;
    private int size;

    /** The number of {@code first} values is the number of columns. */
    public Timeline(int... first) {
        width = first.length;
        values = Arrays.copyOf(first, starts.length * width);
        starts[size++] = Long.MIN_VALUE;
    }

    public int size() {
        return size;
    }

    public int last() {
        return size - 1;
    }

    public long start(int entry) {
        return starts[entry];
    }

    public long end(int entry) {
        return entry + 1 < size ? starts[entry + 1] : Long.MAX_VALUE;
    }

    public int get(int entry, int column) {
        return values[entry * width + column];
    }

    public void set(int entry, int column, int value) {
        values[entry * width + column] = value;
    }

    /** The entry that holds a time. */
    public int entryAt(long time) {
        int low = 0;
        for (int length = size; length > 1; ) {
            int half = length >>> 1;
            low = starts[low + half] <= time ? low + half : low;
            length -= half;
        }
        return low;
    }

    /** The first column at a time. */
    public int valueAt(long time) {
        return get(entryAt(time), 0);
    }

    /** Starts an entry. If the last one would be left with no length, it is replaced. */
    public void put(long time, int first) {
        if (time > starts[size - 1]) {
            if (size == starts.length) {
                starts = Arrays.copyOf(starts, size + (size >> 1));
                values = Arrays.copyOf(values, starts.length * width);
            }
            starts[size++] = time;
        }
        set(size - 1, 0, first);
    }

    public void put(long time, int first, int second) {
        put(time, first);
        set(size - 1, 1, second);
    }

    public void put(long time, int first, int second, int third) {
        put(time, first, second);
        set(size - 1, 2, third);
    }

    /** Drops the entries that start after a time. */
    public void truncate(long time) {
        size = entryAt(time) + 1;
    }
}
