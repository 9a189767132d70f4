package org.spanwake.engine.internal.track.spans;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.LongArrayList;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** The spans that are open on a thread, as they are gone through by their start. */
final class OpenSpanStack {
    private final Timeline owners = new Timeline(Spans.NONE, Spans.NONE);
    private final IntArrayList open = new IntArrayList();
    private final LongArrayList ends = new LongArrayList();

    /** Returns whether the span lies within the one around it. */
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

    int below(int depth) {
        return open.size() > depth ? open.get(open.size() - 1 - depth) : Spans.NONE;
    }
}
