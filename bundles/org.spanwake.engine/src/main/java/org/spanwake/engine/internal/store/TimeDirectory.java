package org.spanwake.engine.internal.store;

import java.util.Arrays;

/**
 * Finds an entry of a long timeline in a step or two, wherever the last search ended. It cuts the timeline's time into
 * equal slices, and lists the entry in which each begins.
 */
final class TimeDirectory {
    private static final int ENTRIES_PER_SLICE = 4;

    /** The size of the timeline that it was made for. */
    final int size;

    private final long origin;
    private final int shift;
    private final int[] entries;

    /** The timeline must have at least two entries. */
    TimeDirectory(Timeline timeline) {
        size = timeline.size();
        origin = timeline.start(1);
        long length = timeline.start(size - 1) - origin;
        shift = Math.min(
                Long.SIZE - 1,
                Long.SIZE - Long.numberOfLeadingZeros(Long.divideUnsigned(length, size / ENTRIES_PER_SLICE + 1)));
        entries = new int[(int) (length >>> shift) + 2];
        int slice = 1;
        entries[0] = 1;
        for (int entry = 2; entry < size; entry++) {
            for (long last = timeline.start(entry) - origin - 1 >>> shift; slice <= last; slice++) {
                entries[slice] = entry - 1;
            }
        }
        Arrays.fill(entries, slice, entries.length, size - 1);
    }

    int entryAt(Timeline timeline, long time) {
        long slice = time - origin >>> shift;
        if (time < origin) {
            return 0;
        }
        return slice < 0 || slice >= entries.length - 1
                ? size - 1
                : timeline.entryBetween(entries[(int) slice], entries[(int) slice + 1] + 1, time);
    }
}
