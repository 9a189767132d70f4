package org.spanwake.engine.internal.store;

/**
 * Records how something, such as a thread's state, changes over time. Each entry lasts until the next starts, and the
 * first starts at {@link Long#MIN_VALUE}, so every time has an entry. An entry holds a tag from 0 to 15, a first value
 * of at least -2, and a second value of at least -1.
 */
public final class Timeline {
    /** The largest second value. */
    public static final int MOST = Integer.MAX_VALUE - 1;

    private static final int TAG_BITS = 4;
    private static final int FIRST_BITS = 29;

    /** Two longs for each entry: its start, and then its tag and values packed together. */
    final LongColumn words;

    private int size;
    private long lastStart = Long.MIN_VALUE;
    private long lastContent;

    /** The entry that the last search found, where the next search starts. Races are harmless: any entry will do. */
    private int hint;

    public Timeline(int first, int second) {
        this(0, first, second);
    }

    public Timeline(int tag, int first, int second) {
        words = new LongColumn();
        append(Long.MIN_VALUE, content(tag, first, second));
    }

    /** A timeline that was read from an index. It cannot change. */
    Timeline(LongColumn words) {
        this.words = words;
        size = words.size() / 2;
    }

    private static long content(int tag, int first, int second) {
        if (first + 2 >>> FIRST_BITS != 0 || second + 1 < 0) {
            throw new OutOfMemoryError("a recording has more than 2^29 of something");
        }
        return tag | (first + 2L) << TAG_BITS | (second + 1L) << TAG_BITS + FIRST_BITS;
    }

    public int size() {
        return size;
    }

    public int last() {
        return size - 1;
    }

    public long start(int entry) {
        return words.get(2 * entry);
    }

    public long end(int entry) {
        return entry + 1 < size ? start(entry + 1) : Long.MAX_VALUE;
    }

    public long lastStart() {
        return lastStart;
    }

    private long content(int entry) {
        return words.get(2 * entry + 1);
    }

    public int tag(int entry) {
        return (int) content(entry) & (1 << TAG_BITS) - 1;
    }

    public int first(int entry) {
        return ((int) (content(entry) >>> TAG_BITS) & (1 << FIRST_BITS) - 1) - 2;
    }

    public int second(int entry) {
        return (int) (content(entry) >>> TAG_BITS + FIRST_BITS) - 1;
    }

    /** Finds the entry that holds a time. It is fastest for a time near that of the previous search. */
    public int entryAt(long time) {
        int entry = entryAt(time, hint);
        hint = entry;
        return entry;
    }

    /** Finds the entry that holds a time. It is fastest if that is close to the entry {@code near}. */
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

    /** The first value at a time. */
    public int valueAt(long time) {
        return first(entryAt(time));
    }

    public void put(long time, int first) {
        put(time, 0, first, 0);
    }

    public void put(long time, int first, int second) {
        put(time, 0, first, second);
    }

    /** Starts an entry. If the last one would be left with no length, it is replaced. */
    public void put(long time, int tag, int first, int second) {
        write(time, content(tag, first, second));
    }

    /** As {@link #put}, but does nothing if the last entry has the same tag and values. */
    public void change(long time, int tag, int first, int second) {
        long content = content(tag, first, second);
        if (content != lastContent) {
            write(time, content);
        }
    }

    private void write(long time, long content) {
        if (time > lastStart) {
            append(time, content);
        } else {
            words.set(2 * size - 1, content);
            lastContent = content;
        }
    }

    private void append(long time, long content) {
        words.add(time, content);
        lastStart = time;
        lastContent = content;
        size++;
    }

    /** Appends what another timeline has between two times. */
    public void copy(Timeline other, long from, long to) {
        for (int entry = other.entryAt(from); entry < other.size && other.start(entry) < to; entry++) {
            write(Math.max(from, other.start(entry)), other.content(entry));
        }
    }

    /** Drops the entries that start after a time. */
    public void truncate(long time) {
        size = entryAt(time, last()) + 1;
        lastStart = start(last());
        lastContent = content(last());
        words.truncate(2 * size);
    }
}
