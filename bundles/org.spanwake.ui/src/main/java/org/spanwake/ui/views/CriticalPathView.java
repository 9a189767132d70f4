package org.spanwake.ui.views;

import java.util.List;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.CriticalPathDataProvider;
import org.spanwake.engine.internal.model.spans.Spans;

/** The view that shows the selected span's critical path, with a row for each thread. */
public final class CriticalPathView extends PathView {
    public static final String ID = "org.spanwake.ui.criticalPath";

    public CriticalPathView() {
        super(ID, CriticalPathDataProvider.ID, CriticalPathDataProvider.COLUMNS);
    }

    @Override
    Content contentFor(Requests requests, RequestSelection selection, long from, long to) {
        List<Long> span = selection.span() == Spans.NONE ? List.of() : List.of((long) selection.span());
        return new Content(span, CriticalPathDataProvider.COLUMNS, "");
    }

    /** A click on another request's row leaves the span selected, or the rows would change under the pointer. */
    @Override
    void select(Requests requests, int span, long time) {
        if (span == RequestSelection.of(requests).span()) {
            super.select(requests, span, time);
        }
    }

    @Override
    String noticeFor(Requests requests, RequestSelection selection) {
        return selection.span() == Spans.NONE ? "Select a request in the timeline or in the table." : "";
    }
}
