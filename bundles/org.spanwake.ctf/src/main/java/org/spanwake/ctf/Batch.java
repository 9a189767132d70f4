package org.spanwake.ctf;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.decode.Machine;

/** Selected events and gaps of one packet, decoded ahead of their turn. */
final class Batch {
    private static final int EVENTS = 4096;

    /** Null for a gap. */
    final Selection.@Nullable Entry[] entries = new Selection.Entry[EVENTS];

    final long[] times = new long[EVENTS];
    final Queue<Gap> gaps = new ArrayDeque<>();

    /** The slots of the events, one event after the other: see {@link Machine}. */
    long[] values = new long[EVENTS];

    int[] extents = new int[EVENTS];
    ByteBuffer data = ByteBuffer.allocate(0);
    int size;

    /** The bytes of the stream that were left behind while it was filled. */
    long bytes;

    private int slots;

    void clear() {
        size = 0;
        slots = 0;
        bytes = 0;
    }

    boolean isFull() {
        return size == EVENTS;
    }

    void add(Gap gap) {
        gaps.add(gap);
        entries[size] = null;
        times[size++] = gap.from();
    }

    void add(Selection.Entry entry, long time, Machine machine, int firstSlot) {
        int count = entry.types().length;
        if (slots + count > values.length) {
            values = Arrays.copyOf(values, 2 * (slots + count));
            extents = Arrays.copyOf(extents, values.length);
        }
        machine.copy(firstSlot, count, values, extents, slots);
        slots += count;
        entries[size] = entry;
        times[size++] = time;
    }
}
