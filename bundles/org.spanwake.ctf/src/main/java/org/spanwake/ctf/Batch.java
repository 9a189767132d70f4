package org.spanwake.ctf;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.spanwake.ctf.decode.DecodedEvents;

/** Carries the selected events and gaps of one packet from the thread that decodes to the thread that reads. */
final class Batch {
    /** The entry number that marks a gap among the decoded events. The gap itself is next in {@link #gaps}. */
    static final int GAP = -1;

    final DecodedEvents events = new DecodedEvents();
    final Queue<Gap> gaps = new ArrayDeque<>();

    /** The packet's bytes, which the decoded strings and arrays point into. */
    ByteBuffer data = ByteBuffer.allocate(0);
    /** How many bytes of the stream were consumed to fill this batch, for reporting progress. */
    long bytes;

    void clear() {
        events.size = 0;
        bytes = 0;
    }

    boolean isEmpty() {
        return events.size == 0;
    }

    void add(Gap gap) {
        gaps.add(gap);
        events.reserve(0);
        events.add(gap.from(), GAP, 0);
    }
}
