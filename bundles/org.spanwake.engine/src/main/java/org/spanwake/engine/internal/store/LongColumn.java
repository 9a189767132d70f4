package org.spanwake.engine.internal.store;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.LongHashSet;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A list of longs that can be larger than the heap. It grows by pages, and a full page moves to a memory-mapped file
 * when the heap runs low. A column that was loaded from an index unpacks each page when it is first read.
 */
public final class LongColumn {
    static final int PAGE = 2048;

    private static final int SHIFT = Integer.numberOfTrailingZeros(PAGE);
    private static final int FIRST_CAPACITY = 6;
    private static final long[] EMPTY = {};

    /** Unpacks a page of a column in an index. */
    @FunctionalInterface
    interface Stored {
        long[] unpack(int page, int length);
    }

    /** The pages on the heap. An element is null if that page is in a file, or has yet to be unpacked. */
    private long[] @Nullable [] pages = new long[1][];

    private FilePage @Nullable [] filePages;

    /** The page that is being filled. */
    private long[] tail = EMPTY;

    private int size;

    private @Nullable Stored stored;

    public LongColumn() {}

    /** A column of an index. It cannot change. */
    LongColumn(int size, Stored stored) {
        this.size = size;
        this.stored = stored;
        pages = new long[(size + PAGE - 1) >>> SHIFT][];
        filePages = size < PAGE ? null : new FilePage[pages.length];
    }

    public static LongColumn of(long... values) {
        LongColumn column = new LongColumn();
        for (long value : values) {
            column.add(value);
        }
        return column;
    }

    public static LongColumn filled(int size, long value) {
        LongColumn column = new LongColumn();
        while (column.size < size) {
            column.add(value);
        }
        return column;
    }

    public int size() {
        return size;
    }

    public boolean isEmpty() {
        return size == 0;
    }

    public LongStream stream() {
        return IntStream.range(0, size).mapToLong(this::get);
    }

    /** Passes the index of each entry that is one of {@code values} to {@code matches}. */
    public void find(LongHashSet values, IntConsumer matches) {
        for (int first = 0; first < size; first += PAGE) {
            find(values, page(first), pageLength(first), first, matches);
        }
    }

    private static void find(LongHashSet values, long[] page, int length, int first, IntConsumer matches) {
        for (int i = 0; i < length; i++) {
            if (values.contains(page[i])) {
                matches.accept(first + i);
            }
        }
    }

    /** The page that starts at an index, for reading it once. One that is not on the heap is not kept there. */
    long[] page(int first) {
        long[] page = pages[first >>> SHIFT];
        if (page != null) {
            return page;
        }
        return stored != null
                ? stored.unpack(first >>> SHIFT, pageLength(first))
                : filePage(first).copy();
    }

    int pageLength(int first) {
        return Math.min(PAGE, size - first);
    }

    public long get(int index) {
        long[] page = pages[index >>> SHIFT];
        return page == null ? fromFile(index) : page[index & PAGE - 1];
    }

    /** A separate method, so that {@link #get} is small enough for any JIT compiler to inline. */
    private long fromFile(int index) {
        FilePage page = filePages == null ? null : filePages[index >>> SHIFT];
        return page != null ? page.get(index & PAGE - 1) : unpack(index);
    }

    /** Keeps the page of an index's column that has an entry, and returns that entry. */
    private synchronized long unpack(int index) {
        int page = index >>> SHIFT;
        if (pages[page] == null && (filePages == null || filePages[page] == null)) {
            long[] values = requireNonNull(stored).unpack(page, pageLength(page << SHIFT));
            if (values.length == PAGE && SpillFiles.isHeapLow()) {
                requireNonNull(filePages)[page] = SpillFiles.write(values);
            } else {
                // Other threads read the pages without the lock, and must not find this one unfilled.
                VarHandle.releaseFence();
                pages[page] = values;
            }
        }
        return get(index);
    }

    public void set(int index, long value) {
        long[] page = pages[index >>> SHIFT];
        if (page != null) {
            page[index & PAGE - 1] = value;
        } else {
            filePage(index).set(index & PAGE - 1, value);
        }
    }

    private FilePage filePage(int index) {
        return requireNonNull(filePages)[index >>> SHIFT];
    }

    public void add(long value) {
        int offset = size & PAGE - 1;
        if (offset == 0 || offset >= tail.length) {
            makeRoom();
        }
        tail[offset] = value;
        size++;
    }

    /** Adds two values at once. The column must only ever grow by pairs, so that both fit in one page. */
    void add(long first, long second) {
        int offset = size & PAGE - 1;
        if (offset == 0 || offset >= tail.length) {
            makeRoom();
        }
        tail[offset] = first;
        tail[offset + 1] = second;
        size += 2;
    }

    private void makeRoom() {
        int page = size >>> SHIFT;
        if (page == 0) {
            tail = Arrays.copyOf(tail, Math.min(PAGE, Math.max(FIRST_CAPACITY, 2 * size)));
        } else if (size < 0) {
            throw new OutOfMemoryError("a column has more than 2^31 entries");
        } else {
            pages = page < pages.length ? pages : Arrays.copyOf(pages, 2 * page);
            long[] full = pages[page - 1];
            if (full != null && SpillFiles.isHeapLow()) {
                if (filePages == null || filePages.length < pages.length) {
                    filePages = filePages == null ? new FilePage[pages.length] : Arrays.copyOf(filePages, pages.length);
                }
                filePages[page - 1] = SpillFiles.write(full);
                pages[page - 1] = null;
                tail = full;
            } else {
                tail = new long[PAGE];
            }
        }
        pages[page] = tail;
    }

    /** Drops all entries from an index on. */
    void truncate(int newSize) {
        int page = newSize >>> SHIFT;
        if ((newSize & PAGE - 1) != 0 && pages[page] != tail) {
            long[] reopened = new long[PAGE];
            Arrays.setAll(reopened, i -> get(page * PAGE + i));
            pages[page] = reopened;
            tail = reopened;
        }
        size = newSize;
    }
}
