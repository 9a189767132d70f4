package org.spanwake.engine.internal.column;

import com.carrotsearch.hppc.LongArrayList;
import com.carrotsearch.hppc.sorting.IndirectSort;
import java.util.Arrays;
import java.util.function.IntToLongFunction;

/** Searching and ranking of sorted numbers. */
public final class Sorted {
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

    /** The nearest-rank percentile: the least value with at least that share of all at or below it; 0 of none. */
    public static long percentile(long[] sorted, int percent) {
        int rank = (int) (((long) sorted.length * percent + 99) / 100);
        return sorted.length == 0 ? 0 : sorted[Math.max(0, rank - 1)];
    }

    public static long[] copy(LongArrayList values) {
        long[] sorted = values.toArray();
        Arrays.sort(sorted);
        return sorted;
    }

    /** The items in the order of their keys; those with equal keys keep theirs. */
    public static int[] by(int[] items, IntToLongFunction key) {
        return IndirectSort.mergesort(items.clone(), (a, b) -> Long.compare(key.applyAsLong(a), key.applyAsLong(b)));
    }
}
