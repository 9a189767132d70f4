package org.spanwake.ui.views;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.swt.graphics.RGBA;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalManager;
import org.eclipse.tracecompass.tmf.ui.signal.TmfTimeViewAlignmentSignal;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.IMarkerEvent;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.MarkerEvent;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.TimeGraphEntry;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.CallRows;
import org.spanwake.core.providers.RequestTimelineDataProvider;
import org.spanwake.engine.internal.model.spans.Spans;

/** The view that shows each request in the visible time range, or each picked request, as a tree of spans. */
public final class RequestTimelineView extends PathView {
    public static final String ID = "org.spanwake.ui.timeline";
    private static final String LOGS = "Span logs";
    private static final String ERRORS = "Span errors";
    private static final RGBA LOG_COLOUR = new RGBA(48, 105, 196, 255);
    private static final RGBA ERROR_COLOUR = new RGBA(213, 52, 26, 255);

    private static final int NAME_WIDTH = 300;

    private boolean widened;

    public RequestTimelineView() {
        super(ID, RequestTimelineDataProvider.ID, "Request", "Duration", "Trace");
    }

    @Override
    public void createPartControl(Composite parent) {
        super.createPartControl(parent);
        getTimeGraphViewer()
                .addSelectionListener(event -> updater().with((trace, requests) -> {
                    int span = spanOf(requests, idOf(event.getSelection()));
                    if (span != Spans.NONE) {
                        RequestSelection.select(requests, span);
                    }
                }));
    }

    @Override
    List<?> rowsKey(Requests requests, RequestSelection selection, long from, long to) {
        int[] picked = selection.picked();
        int[] candidates = picked != null ? picked : requests.between(from, to);
        Set<Integer> shown = IntStream.of(candidates)
                .limit(RequestTimelineDataProvider.MAX_REQUESTS)
                .boxed()
                .collect(Collectors.toSet());
        if (selection.span() != Spans.NONE) {
            shown.add(requests.tree().root(selection.span()));
        }
        return List.of(shown, candidates.length, selection.reason(), ShownCalls.spans(requests));
    }

    @Override
    int spanOf(Requests requests, long entry) {
        return entry >= 0 && entry < requests.spans().size() ? (int) entry : CallRows.spanOf(requests, entry);
    }

    @Override
    String noticeFor(Requests requests, RequestSelection selection) {
        List<String> warnings = requests.warnings();
        return Stream.of(
                        warnings.isEmpty()
                                ? ""
                                : "Note: " + warnings.get(0) + (warnings.size() > 1 ? " (more in Findings)" : ""),
                        requests.calls().message().lines().findFirst().orElse(""),
                        selection.picked() == null ? "" : selection.reason() + ". Right-click for Show All Requests.")
                .filter(line -> !line.isEmpty())
                .collect(Collectors.joining("\n"));
    }

    @Override
    void rowsReady(Requests requests) {
        if (!widened && getTimeGraphViewer().getNameSpace() < NAME_WIDTH) {
            // Widen the name column, and signal the other time graphs to align with it.
            getTimeGraphViewer().setNameSpace(NAME_WIDTH);
            TmfSignalManager.dispatchSignal(new TmfTimeViewAlignmentSignal(this, getTimeViewAlignmentInfo(), true));
        }
        widened = true;
        int span = RequestSelection.of(requests).span();
        if (spanOf(requests, idOf(getTimeGraphViewer().getSelection())) != span) {
            rows().stream()
                    .filter(row -> idOf(row) == span)
                    .findFirst()
                    .ifPresent(getTimeGraphViewer()::selectAndReveal);
        }
    }

    @Override
    protected List<String> getViewMarkerCategories() {
        return new ArrayList<>(List.of(LOGS, ERRORS));
    }

    /** Makes markers for span logs. It uses all current rows, since {@code entries} may have just been replaced. */
    @Override
    protected List<IMarkerEvent> getViewMarkerList(
            Iterable<TimeGraphEntry> entries, long from, long to, long resolution, IProgressMonitor monitor) {
        List<IMarkerEvent> markers = new ArrayList<>();
        updater()
                .with((trace, requests) -> rows().forEach(row -> {
                    int span = spanOf(requests, idOf(row));
                    long previous = Long.MIN_VALUE;
                    for (Spans.Log log : span == Spans.NONE || span != idOf(row)
                            ? List.<Spans.Log>of()
                            : requests.spans().logs(span)) {
                        if (log.time() >= from
                                && log.time() <= to
                                && (log.isError() || log.time() - resolution > previous)) {
                            previous = log.time();
                            markers.add(new MarkerEvent(
                                    row,
                                    log.time(),
                                    0,
                                    log.isError() ? ERRORS : LOGS,
                                    log.isError() ? ERROR_COLOUR : LOG_COLOUR,
                                    null,
                                    true));
                        }
                    }
                }));
        return markers;
    }
}
