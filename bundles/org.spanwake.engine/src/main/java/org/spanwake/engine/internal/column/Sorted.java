package org.spanwake.engine.internal.column;

import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.sorting.IndirectSort;
import java.util.Arrays;
import java.util.function.IntToLongFunction;

/** Searching and ranking of sorted numbers. */
public final class Sorted {
    private static final int RADIX_BITS = 11;
    private static final int RADIX = 1 << RADIX_BITS;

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

    public static int floor(LongArrayList keys, long key) {
        return floor(keys.size(), keys::get, key);
    }

    public static int floor(LongColumn keys, long key) {
        return floor(keys.size(), keys::get, key);
    }

    /** The nearest-rank percentile: the least value with at least that share of all at or below it; 0 of none. */
    public static long percentile(long[] sorted, int percent) {
        return sorted.length == 0 ? 0 : sorted[rank(sorted.length, percent)];
    }

    /** The place of that value among so many. */
    public static int rank(int count, int percent) {
        return Math.max(0, (int) (((long) count * percent + 99) / 100) - 1);
    }

    public static long[] copy(LongArrayList values) {
        long[] sorted = values.toArray();
        Arrays.sort(sorted);
        return sorted;
    }

    /** The items in the order of their keys; those with equal keys keep theirs. */
    public static int[] by(int[] items, IntToLongFunction key) {
        long[] keys = new long[items.length];
        Arrays.setAll(keys, i -> key.applyAsLong(items[i]));
        int[] places = places(keys);
        Arrays.setAll(places, i -> items[places[i]]);
        return places;
    }

    /** The places of the keys, from that of the least; equal keys keep their order. */
    public static int[] places(long[] keys) {
        int[] places = new int[keys.length];
        boolean sorted = true;
        long least = Long.MAX_VALUE;
        long most = Long.MIN_VALUE;
        for (int i = 0; i < keys.length; i++) {
            places[i] = i;
            sorted &= keys[i] >= most;
            least = Math.min(least, keys[i]);
            most = Math.max(most, keys[i]);
        }
        if (sorted) {
            return places;
        }
        return keys.length < RADIX
                ? IndirectSort.mergesort(places, (a, b) -> Long.compare(keys[a], keys[b]))
                : radixSort(places, keys, least, most);
    }

    private static int[] radixSort(int[] places, long[] keys, long least, long most) {
        int[] from = places;
        int[] to = new int[places.length];
        for (int shift = 0; shift < Long.SIZE && (most - least) >>> shift != 0; shift += RADIX_BITS) {
            int[] next = new int[RADIX + 1];
            for (long key : keys) {
                next[digit(key - least, shift) + 1]++;
            }
            for (int digit = 0; digit < RADIX; digit++) {
                next[digit + 1] += next[digit];
            }
            for (int place : from) {
                to[next[digit(keys[place] - least, shift)]++] = place;
            }
            int[] spare = from;
            from = to;
            to = spare;
        }
        return from;
    }

    private static int digit(long key, int shift) {
        return (int) (key >>> shift) & RADIX - 1;
    }
}
