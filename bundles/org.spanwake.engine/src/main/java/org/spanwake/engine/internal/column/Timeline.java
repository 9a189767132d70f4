package org.spanwake.engine.internal.column;

import java.io.Serializable;
import java.util.Arrays;

/**
 * Entries that tile all of time: each lasts until the next starts, and the first starts at {@link Long#MIN_VALUE}. An
 * entry has up to three int columns.
 */
public final class Timeline implements Serializable {
    private static final long serialVersionUID = 1L;

    /** For each entry its start, then its columns in pairs. */
    private final LongColumn words = new LongColumn();

    private final int stride;
    private int size;
    private long lastStart = Long.MIN_VALUE;

    /** Where the last search ended. Threads may race for it: any entry will do. */
    private transient int hint;

    /** The number of {@code first} values is the number of columns. */
    public Timeline(int... first) {
        stride = first.length > 2 ? 3 : 2;
        int[] values = Arrays.copyOf(first, 3);
        append(Long.MIN_VALUE, values[0], values[1], values[2]);
    }

    public int size() {
        return size;
    }

    public int last() {
        return size - 1;
    }

    public long start(int entry) {
        return words.get(entry * stride);
    }

    public long end(int entry) {
        return entry + 1 < size ? start(entry + 1) : Long.MAX_VALUE;
    }

    public int get(int entry, int column) {
        return IntColumn.half(words.get(entry * stride + 1 + (column >> 1)), column);
    }

    /** The entry that holds a time. Quick near the last one that was asked for. */
    public int entryAt(long time) {
        int entry = entryAt(time, hint);
        hint = entry;
        return entry;
    }

    /** The entry that holds a time. Quick near the entry {@code near}. */
    public int entryAt(long time, int near) {
        int low = Math.min(near, size - 1);
        int high = low + 1;
        for (int step = 1; start(low) > time; step *= 4) {
            high = low;
            low = Math.max(0, low - step);
        }
        for (int step = 1; high < size && start(high) <= time; step *= 4) {
            low = high;
            high = Math.min(size, high + step);
        }
        while (high - low > 1) {
            int middle = (low + high) >>> 1;
            if (start(middle) <= time) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** The first column at a time. */
    public int valueAt(long time) {
        return get(entryAt(time), 0);
    }

    public void put(long time, int first) {
        put(time, first, 0, 0);
    }

    public void put(long time, int first, int second) {
        put(time, first, second, 0);
    }

    /** Starts an entry. If the last one would be left with no length, it is replaced. */
    public void put(long time, int first, int second, int third) {
        if (time > lastStart) {
            append(time, first, second, third);
            return;
        }
        words.set(last() * stride + 1, IntColumn.pair(first, second));
        if (stride > 2) {
            words.set(last() * stride + 2, third);
        }
    }

    private void append(long time, int first, int second, int third) {
        words.add(time);
        words.add(IntColumn.pair(first, second));
        if (stride > 2) {
            words.add(third);
        }
        lastStart = time;
        size++;
    }

    /** Drops the entries that start after a time. */
    public void truncate(long time) {
        size = entryAt(time, last()) + 1;
        lastStart = start(last());
        words.truncate(size * stride);
    }
}
