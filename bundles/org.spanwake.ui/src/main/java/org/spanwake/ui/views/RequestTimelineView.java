package org.spanwake.ui.views;

import static org.spanwake.core.providers.RequestTimelineDataProvider.MAX_REQUESTS;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.swt.graphics.RGBA;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.TimeGraphViewer;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.IMarkerEvent;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.MarkerEvent;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.TimeGraphEntry;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.CallRows;
import org.spanwake.core.providers.RequestTimelineDataProvider;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.text.Words;

/** The view that shows each request in the visible time range, or each picked one, as a tree of spans. */
public final class RequestTimelineView extends PathView {
    public static final String ID = "org.spanwake.ui.timeline";
    private static final String LOGS = "Span logs";
    private static final String ERRORS = "Span errors";
    private static final RGBA LOG_COLOUR = new RGBA(48, 105, 196, 255);
    private static final RGBA ERROR_COLOUR = new RGBA(213, 52, 26, 255);

    /** The span whose row was last painted as selected, and how many rows were above it on the screen. */
    private int paintedSpan = Spans.NONE;

    private int paintedPosition;

    public RequestTimelineView() {
        super(ID, RequestTimelineDataProvider.ID, List.of("Request", "Duration", "Trace"));
    }

    @Override
    public void createPartControl(Composite parent) {
        super.createPartControl(parent);
        TimeGraphViewer viewer = getTimeGraphViewer();
        viewer.getTimeGraphControl().addPaintListener(event -> {
            if (viewer.getSelection() != null) {
                paintedSpan = spanOf(viewer.getSelection());
                paintedPosition = viewer.getSelectionIndex() - viewer.getTopIndex();
            }
        });
    }

    @Override
    Content contentFor(Requests requests, RequestSelection selection, long from, long to) {
        int[] shown = selection.shown();
        boolean isPick = shown != null && selection.picked() != null;
        int[] candidates = shown != null && isPick
                ? shown
                : IntStream.of(requests.inSight(from, to))
                        .filter(selection.narrowing()::shows)
                        .toArray();
        int[] roots = IntStream.of(candidates).limit(MAX_REQUESTS).toArray();
        if (selection.span() != Spans.NONE && (shown == null || shown.length > 0)) {
            // A jump can lead to a request that the narrowing or the limit would hide.
            roots = IntStream.concat(
                            IntStream.of(roots), IntStream.of(requests.tree().root(selection.span())))
                    .distinct()
                    .toArray();
        }
        List<Long> items = new ArrayList<>();
        IntStream.of(isPick ? roots : Sorted.by(roots, requests.spans()::start))
                .forEach(root -> items.add((long) root));
        ShownCalls.spans(requests).stream().sorted().map(CallRows::entryOf).forEach(items::add);
        String limit =
                candidates.length <= MAX_REQUESTS ? "" : (isPick ? "First " : "Slowest ") + MAX_REQUESTS + " of ";
        String title = limit + Words.count(candidates.length, "request") + (isPick ? " picked" : " in view");
        return new Content(items, RequestTimelineDataProvider.columns(requests), title);
    }

    @Override
    String noticeFor(Requests requests, RequestSelection selection) {
        List<String> warnings = requests.warnings();
        return Stream.of(
                        warnings.isEmpty()
                                ? ""
                                : "Note: " + warnings.get(0) + (warnings.size() > 1 ? " (more in Findings)" : ""),
                        requests.calls().message().lines().findFirst().orElse(""),
                        narrowingNotice(selection))
                .filter(line -> !line.isEmpty())
                .collect(Collectors.joining("\n"));
    }

    private static String narrowingNotice(RequestSelection selection) {
        int[] found = selection.found();
        return selection.shown() == null
                ? ""
                : (selection.picked() == null ? "" : selection.reason() + ". ")
                        + (found == null
                                ? ""
                                : Words.count(found.length, "request") + (found.length == 1 ? " matches" : " match")
                                        + " \"" + selection.query() + "\". ")
                        + "Right-click for Show All Requests.";
    }

    @Override
    void rowsReady(Requests requests) {
        int span = RequestSelection.of(requests).span();
        if (spanOf(getTimeGraphViewer().getSelection()) != span) {
            rows().stream().filter(row -> idOf(row) == span).findFirst().ifPresent(this::scrollTo);
        }
    }

    /**
     * Selects a row. If it was selected before the rows were replaced, it keeps its place on the screen. Otherwise it
     * comes into sight with its children.
     */
    private void scrollTo(TimeGraphEntry row) {
        TimeGraphViewer viewer = getTimeGraphViewer();
        for (TimeGraphEntry above = row.getParent(); above != null; above = above.getParent()) {
            if (!viewer.getExpandedState(above)) {
                viewer.setExpandedState(above, true);
            }
        }
        int top = viewer.getTopIndex();
        viewer.selectAndReveal(row);
        int index = viewer.getSelectionIndex();
        int page = viewer.getTimeGraphControl().countPerPage();
        int height = withDescendants(List.of(row)).size();
        if (spanOf(row) == paintedSpan) {
            viewer.setTopIndex(index - paintedPosition);
        } else if (index < top || index + height > top + page) {
            viewer.setTopIndex(index - Math.max(0, page - height) / 2);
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
                    int span = spanOf(row);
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
