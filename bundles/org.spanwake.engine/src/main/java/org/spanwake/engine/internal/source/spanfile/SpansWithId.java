package org.spanwake.engine.internal.source.spanfile;

import java.util.ArrayList;
import java.util.List;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.store.Sorted;

/**
 * The spans of a trace that have one id, by their start. There are several if both ends of a call share it, or if a
 * client's random numbers repeat. Then there may be very many, so only those near a time are searched.
 */
final class SpansWithId {
    /** How many spans are searched on each side of a time. */
    private static final int NEIGHBOURS = 16;

    private final List<FileSpan> spans = new ArrayList<>(1);

    void add(FileSpan span) {
        spans.add(after(span.start), span);
    }

    List<FileSpan> all() {
        return spans;
    }

    List<FileSpan> near(long time) {
        int middle = after(time);
        return spans.subList(Math.max(0, middle - NEIGHBOURS), Math.min(spans.size(), middle + NEIGHBOURS));
    }

    private int after(long time) {
        return Sorted.floor(spans.size(), i -> spans.get(i).start, time) + 1;
    }
}
