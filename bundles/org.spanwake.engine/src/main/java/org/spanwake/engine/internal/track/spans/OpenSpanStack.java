package org.spanwake.engine.internal.track.spans;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.LongArrayList;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** Builds the timeline of a thread's innermost open span. Spans must be pushed in order of their starts. */
final class OpenSpanStack {
    private final Timeline owners = new Timeline(Spans.NONE, Spans.NONE);
    private final IntArrayList open = new IntArrayList();
    private final LongArrayList ends = new LongArrayList();

    /** Opens a span, and returns whether it ends within the span around it. */
    boolean push(int span, long start, long end) {
        closeUntil(start);
        boolean nests = ends.isEmpty() || end <= ends.get(ends.size() - 1);
        owners.put(start, span, below(0));
        open.add(span);
        ends.add(end);
        return nests;
    }

    Timeline finish() {
        closeUntil(Long.MAX_VALUE);
        return owners;
    }

    private void closeUntil(long time) {
        while (!ends.isEmpty() && ends.get(ends.size() - 1) <= time) {
            open.removeLast();
            owners.put(ends.removeLast(), below(0), below(1));
        }
    }

    /** The open span at a depth below the innermost, which is at 0; or {@link Spans#NONE}. */
    int below(int depth) {
        return open.size() > depth ? open.get(open.size() - 1 - depth) : Spans.NONE;
    }
}
