package org.spanwake.ctf;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.spanwake.ctf.decode.DecodedEvents;

/** Selected events and gaps of one packet, decoded ahead of their turn. */
final class Batch {
    /** The entry of a record that stands for the next gap. */
    static final int GAP = -1;

    final DecodedEvents records = new DecodedEvents();
    final Queue<Gap> gaps = new ArrayDeque<>();
    ByteBuffer data = ByteBuffer.allocate(0);
    /** The bytes of the stream that were left behind while it was filled. */
    long bytes;

    void clear() {
        records.size = 0;
        bytes = 0;
    }

    boolean isEmpty() {
        return records.size == 0;
    }

    void add(Gap gap) {
        gaps.add(gap);
        records.reserve(0);
        records.add(gap.from(), GAP, 0);
    }
}
