package org.spanwake.engine.internal.analysis.syscalls;

import com.carrotsearch.hppc.IntLongHashMap;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Sorted;

/** When one thread was in the calls of one kind of pattern. The intervals are sorted, and do not overlap. */
final class PatternIntervals {
    private final LongColumn starts = new LongColumn();
    private final LongColumn ends = new LongColumn();
    private final IntColumn patterns = new IntColumn();

    /** Inserts a call in order. Calls are recognised at most a few calls late, so few have to move. */
    void add(long start, long end, IoPattern pattern) {
        int index = starts.size();
        starts.add(0);
        ends.add(0);
        patterns.add(0);
        for (; index > 0 && starts.get(index - 1) > start; index--) {
            set(index, starts.get(index - 1), ends.get(index - 1), patterns.get(index - 1));
        }
        set(index, start, end, pattern.index);
    }

    private void set(int index, long start, long end, int pattern) {
        starts.set(index, start);
        ends.set(index, end);
        patterns.set(index, pattern);
    }

    /** Adds to each pattern the time of its calls between two times. Returns whether there was any. */
    boolean addOverlap(long from, long to, IntLongHashMap nanosByPattern) {
        boolean any = false;
        int first = Math.max(0, Sorted.floor(starts.size(), starts::get, from));
        for (int i = first; i < starts.size() && starts.get(i) < to; i++) {
            long overlap = Math.min(to, ends.get(i)) - Math.max(from, starts.get(i));
            if (overlap > 0) {
                nanosByPattern.addTo(patterns.get(i), overlap);
                any = true;
            }
        }
        return any;
    }
}
