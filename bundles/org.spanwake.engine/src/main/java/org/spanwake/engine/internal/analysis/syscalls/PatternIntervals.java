package org.spanwake.engine.internal.analysis.syscalls;

import com.carrotsearch.hppc.IntLongHashMap;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Sorted;

/** The calls of one thread that are part of one kind of pattern. They do not overlap. */
final class PatternIntervals {
    private final LongColumn starts = new LongColumn();
    private final LongColumn ends = new LongColumn();
    private final IntColumn patterns = new IntColumn();

    /** Calls are recognised at most a few calls late, so each is soon in its place. */
    void add(long start, long end, IoPattern pattern) {
        int place = starts.size();
        starts.add(0);
        ends.add(0);
        patterns.add(0);
        for (; place > 0 && starts.get(place - 1) > start; place--) {
            set(place, starts.get(place - 1), ends.get(place - 1), patterns.get(place - 1));
        }
        set(place, start, end, pattern.index);
    }

    private void set(int place, long start, long end, int pattern) {
        starts.set(place, start);
        ends.set(place, end);
        patterns.set(place, pattern);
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
