package org.spanwake.core.providers;

import java.util.List;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphEntryModel;

/** A row of a time graph that is about one span, which is what a click or a menu on the row acts on. */
public final class SpanRow extends TimeGraphEntryModel {
    private final String kind;
    private final int span;

    SpanRow(String kind, int span, long id, long parentId, List<String> labels, long start, long end) {
        super(id, parentId, labels, start, end);
        this.kind = kind;
        this.span = span;
    }

    /** What the row's name is the name of, such as "Thread". */
    public String kind() {
        return kind;
    }

    public int span() {
        return span;
    }
}
