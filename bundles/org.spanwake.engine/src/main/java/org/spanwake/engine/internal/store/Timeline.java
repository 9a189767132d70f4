package org.spanwake.engine.internal.store;

import org.jspecify.annotations.Nullable;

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
    /** A search is far if it ends more than this many entries from the last one. */
    private static final int NEAR = 16;
    /** A timeline gets a directory once it has had a far search for this many entries, and so is about to repay it. */
    private static final int ENTRIES_PER_FAR_SEARCH = 64;

    /** Two longs for each entry: its start, and then its tag and values packed together. */
    final LongColumn words;
    /** Where its entries start in {@link #words}, which it may share with other timelines. */
    final int offset;

    private int size;
    private long lastStart = Long.MIN_VALUE;
    private long lastContent;

    /** The entry that the last search found, where the next search starts. Races are harmless: any entry will do. */
    private int hint;

    private int farSearches;
    private @Nullable TimeDirectory directory;

    public Timeline(int first, int second) {
        this(0, first, second);
    }

    public Timeline(int tag, int first, int second) {
        this(new LongColumn(), tag, first, second);
    }

    /**
     * Starts a timeline at the end of a column that others may use too. It can be changed only until the next one is
     * started there. Many short timelines take far less memory this way, and can leave the heap.
     */
    public Timeline(LongColumn shared, int tag, int first, int second) {
        words = shared;
        offset = shared.size();
        append(Long.MIN_VALUE, content(tag, first, second));
    }

    /** A timeline that was read from an index. It cannot change. */
    Timeline(LongColumn words, int offset, int size) {
        this.words = words;
        this.offset = offset;
        this.size = size;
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
        return words.get(offset + 2 * entry);
    }

    public long end(int entry) {
        return entry + 1 < size ? start(entry + 1) : Long.MAX_VALUE;
    }

    public long lastStart() {
        return lastStart;
    }

    private long content(int entry) {
        return words.get(offset + 2 * entry + 1);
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

    /** Finds the entry that holds a time. */
    public int entryAt(long time) {
        TimeDirectory known = directory;
        if (known != null && known.size == size) {
            return known.entryAt(this, time);
        }
        int near = hint;
        int entry = entryAt(time, near);
        hint = entry;
        if (Math.abs(entry - near) > NEAR && ++farSearches > NEAR + size / ENTRIES_PER_FAR_SEARCH) {
            farSearches = 0;
            directory = new TimeDirectory(this);
        }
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
        return entryBetween(low, high, time);
    }

    /** The entry that holds a time, which is known to be from {@code first} on and before {@code end}. */
    int entryBetween(int first, int end, long time) {
        int low = first;
        int high = end;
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
            words.set(offset + 2 * size - 1, content);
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
        directory = null;
        words.truncate(offset + 2 * size);
    }
}
