package org.spanwake.ui.views;

import java.util.List;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.CriticalPathDataProvider;
import org.spanwake.engine.internal.model.spans.Spans;

/** The view that shows the selected span's critical path, with a row for each thread. */
public final class CriticalPathView extends PathView {
    public static final String ID = "org.spanwake.ui.criticalPath";

    public CriticalPathView() {
        super(ID, CriticalPathDataProvider.ID, "Thread", "Time");
    }

    @Override
    List<?> rowsKey(Requests requests, RequestSelection selection, long from, long to) {
        return List.of(selection.span());
    }

    @Override
    int spanOf(Requests requests, long entry) {
        int sharer = CriticalPathDataProvider.sharerOf(entry);
        return sharer != Spans.NONE ? sharer : RequestSelection.of(requests).span();
    }

    @Override
    String noticeFor(Requests requests, RequestSelection selection) {
        return selection.span() == Spans.NONE ? "Select a request in the timeline or in the table." : "";
    }
}
