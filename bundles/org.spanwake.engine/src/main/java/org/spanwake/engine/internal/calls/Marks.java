package org.spanwake.engine.internal.calls;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.LongArrayList;
import org.spanwake.engine.internal.column.Sorted;

/** The calls of one thread that are part of one kind of pattern. They do not overlap. */
final class Marks {
    private final LongArrayList starts = new LongArrayList();
    private final LongArrayList ends = new LongArrayList();
    private final IntArrayList patterns = new IntArrayList();

    /** Calls are recognised at most a few calls late, so each is soon in its place. */
    void add(long start, long end, IoPattern pattern) {
        int place = starts.size();
        while (place > 0 && starts.get(place - 1) > start) {
            place--;
        }
        starts.insert(place, start);
        ends.insert(place, end);
        patterns.insert(place, pattern.index);
    }

    /** Adds to each pattern the time of its calls between two times. Returns whether there was any. */
    boolean addOverlap(long from, long to, IntLongHashMap nanosByPattern) {
        boolean any = false;
        for (int i = Math.max(0, Sorted.floor(starts, from)); i < starts.size() && starts.get(i) < to; i++) {
            long overlap = Math.min(to, ends.get(i)) - Math.max(from, starts.get(i));
            if (overlap > 0) {
                nanosByPattern.addTo(patterns.get(i), overlap);
                any = true;
            }
        }
        return any;
    }
}
