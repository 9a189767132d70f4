package org.spanwake.engine.internal.store;

import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.sorting.IndirectSort;
import java.util.Arrays;
import java.util.function.IntToLongFunction;

/** Sorts numbers, and searches and ranks sorted ones. */
public final class Sorted {
    /**
     * The bits that one pass of the radix sort handles. That sort is used for large arrays: for a million durations it
     * takes a seventh of the time of HPPC's merge sort.
     */
    private static final int RADIX_BITS = 11;

    private static final int RADIX = 1 << RADIX_BITS;

    private static final int MOST_BY_INSERTION = 24;

    private Sorted() {}

    /** The last index below {@code size} whose key is at most {@code key}, or -1. */
    public static int floor(int size, IntToLongFunction keys, long key) {
        int low = -1;
        int high = size;
        while (high - low > 1) {
            int middle = (low + high) >>> 1;
            if (keys.applyAsLong(middle) <= key) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return low;
    }

    public static int floor(LongColumn keys, long key) {
        return floor(keys.size(), keys::get, key);
    }

    /** The nearest-rank percentile: the least value with that share of all at or below it. 0 for an empty array. */
    public static long percentile(long[] sorted, int percent) {
        return sorted.length == 0 ? 0 : sorted[rank(sorted.length, percent)];
    }

    /** The index of the nearest-rank percentile among {@code count} sorted values. */
    public static int rank(int count, int percent) {
        return Math.max(0, (int) (((long) count * percent + 99) / 100) - 1);
    }

    public static long[] copy(LongArrayList values) {
        long[] sorted = values.toArray();
        Arrays.sort(sorted);
        return sorted;
    }

    /** Returns the items in the order of their keys. The sort is stable. */
    public static int[] by(int[] items, IntToLongFunction key) {
        long[] keys = new long[items.length];
        Arrays.setAll(keys, i -> key.applyAsLong(items[i]));
        int[] places = places(keys);
        Arrays.setAll(places, i -> items[places[i]]);
        return places;
    }

    /** Sorts a range of items together with their keys. The sort is stable. */
    static void range(int[] items, long[] keys, int from, int to) {
        if (to - from > MOST_BY_INSERTION) {
            int[] before = Arrays.copyOfRange(items, from, to);
            long[] sorted = Arrays.copyOfRange(keys, from, to);
            int[] places = places(sorted);
            for (int i = 0; i < places.length; i++) {
                items[from + i] = before[places[i]];
                keys[from + i] = sorted[i];
            }
            return;
        }
        for (int next = from + 1; next < to; next++) {
            int item = items[next];
            long key = keys[next];
            int place = next;
            for (; place > from && keys[place - 1] > key; place--) {
                items[place] = items[place - 1];
                keys[place] = keys[place - 1];
            }
            items[place] = item;
            keys[place] = key;
        }
    }

    /** Sorts the keys in place, and returns the index that each had before. The sort is stable. */
    public static int[] places(long[] keys) {
        int[] places = new int[keys.length];
        Arrays.setAll(places, i -> i);
        if (isSorted(keys)) {
            return places;
        } else if (keys.length >= RADIX) {
            return radixSort(places, keys);
        }
        places = IndirectSort.mergesort(places, (a, b) -> Long.compare(keys[a], keys[b]));
        Arrays.sort(keys);
        return places;
    }

    private static boolean isSorted(long[] keys) {
        for (int i = 1; i < keys.length; i++) {
            if (keys[i] < keys[i - 1]) {
                return false;
            }
        }
        return true;
    }

    /** The bits in which some keys differ. The radix sort skips the digits above the highest of them. */
    private static long differences(long[] keys) {
        long bits = 0;
        for (long key : keys) {
            bits |= key ^ keys[0];
        }
        return bits;
    }

    /** Keys with their original indexes. The two move together, so that each pass reads memory sequentially. */
    private record Items(int[] places, long[] keys) {}

    private static int[] radixSort(int[] places, long[] keys) {
        Items from = new Items(places, keys);
        Items to = new Items(new int[keys.length], new long[keys.length]);
        long differences = differences(keys);
        for (int shift = 0; shift < Long.SIZE && differences >>> shift != 0; shift += RADIX_BITS) {
            distribute(from, to, shift, firstPlaces(counts(from.keys(), shift)));
            Items spare = from;
            from = to;
            to = spare;
        }
        System.arraycopy(from.keys(), 0, keys, 0, keys.length);
        return from.places();
    }

    private static int[] counts(long[] keys, int shift) {
        int[] counts = new int[RADIX];
        for (long key : keys) {
            counts[digit(key, shift)]++;
        }
        return counts;
    }

    private static int[] firstPlaces(int[] counts) {
        int[] first = new int[RADIX];
        for (int digit = 1; digit < RADIX; digit++) {
            first[digit] = first[digit - 1] + counts[digit - 1];
        }
        return first;
    }

    private static void distribute(Items from, Items to, int shift, int[] next) {
        for (int i = 0; i < from.keys.length; i++) {
            int place = next[digit(from.keys[i], shift)]++;
            to.keys[place] = from.keys[i];
            to.places[place] = from.places[i];
        }
    }

    /** One digit of a key. The sign bit is flipped, so that negative keys sort first. */
    private static int digit(long key, int shift) {
        return (int) ((key ^ Long.MIN_VALUE) >>> shift) & RADIX - 1;
    }
}
