package org.spanwake.ui.views;

import static java.util.Objects.requireNonNull;
import static org.spanwake.ui.views.Widgets.colour;
import static org.spanwake.ui.views.Widgets.setAgain;
import static org.spanwake.ui.views.Widgets.stretched;
import static org.spanwake.ui.views.Widgets.swatch;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.widgets.Canvas;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Tree;
import org.eclipse.swt.widgets.TreeColumn;
import org.eclipse.swt.widgets.TreeItem;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.spanwake.core.RequestSegment;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.PathSummary;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.text.Words;

/**
 * The view that shows where the time of a request, an operation or a time range went: a bar each for slow and typical
 * requests, and a tree of the details.
 */
@SuppressWarnings("NullAway.Init") // createContent sets the controls
public final class PathSummaryView extends RequestsView {
    public static final String ID = "org.spanwake.ui.summary";
    private static final String[] SCOPES = {"Selected request", "Selected time range", "All shown requests"};
    private static final int BAR = 18;

    private Combo scope;
    private Canvas chart;
    private Tree tree;
    private final BackgroundValue<PathSummary> summary = new BackgroundValue<>();

    public PathSummaryView() {
        super(ID);
    }

    @Override
    void createContent(Composite parent) {
        scope = stretched(new Combo(parent, SWT.READ_ONLY), false);
        scope.addListener(SWT.Selection, event -> refresh());
        chart = new Canvas(parent, SWT.DOUBLE_BUFFERED);
        GridDataFactory.fillDefaults().hint(50, 3 * BAR + 8).applyTo(chart);
        chart.addPaintListener(event -> paint(event.gc));
        tree = stretched(new Tree(parent, SWT.FULL_SELECTION), true);
        tree.setHeaderVisible(true);
        new TreeColumn(tree, SWT.LEFT);
        tree.addListener(SWT.Resize, event -> fitNames());
        tree.addListener(SWT.DefaultSelection, event -> {
            if (event.item != null
                    && event.item.getData() instanceof PathSummary.Row row
                    && row.request() != Spans.NONE) {
                updater().with((trace, requests) -> Navigation.reveal(trace, requests, row.request()));
            }
        });
    }

    public Tree tree() {
        return tree;
    }

    public Combo scope() {
        return scope;
    }

    @Override
    void update(ITmfTrace trace, Requests requests) {
        offerOperations(scope, requests, SCOPES);
        RequestSelection selection = RequestSelection.of(requests);
        int chosen = scope.getSelectionIndex();
        String operation = scope.getText();
        long[] times = chosen == 1 ? ViewUpdater.selectedTimes(trace) : new long[2];
        boolean singleRequest = chosen == 0 && selection.span() != Spans.NONE;
        List<?> key = singleRequest
                ? List.of(requests, requests.request(selection.span()))
                : Arrays.<Object>asList(requests, chosen, times[0], times[1], selection.shown());
        Predicate<RequestSegment> shown = selection.filter();
        String note = selection.shown() == null ? "" : " (shown only)";
        summary.update(
                updater(),
                key,
                () -> switch (chosen) {
                    case 0, 2 ->
                        singleRequest
                                ? PathSummary.ofRequest(requests, selection.span())
                                : PathSummary.of(requests, note.isEmpty() ? "All" : "Shown", shown);
                    case 1 ->
                        PathSummary.of(
                                requests,
                                "In the selected " + Words.duration(times[1] - times[0]) + note,
                                shown.and(request -> request.overlaps(times[0], times[1])));
                    default ->
                        PathSummary.of(
                                requests,
                                operation + note,
                                shown.and(request -> request.getName().equals(operation)));
                },
                this::show);
    }

    private void showHeaders(List<String> headers) {
        if (!headers.equals(
                Stream.of(tree.getColumns()).map(TreeColumn::getText).toList())) {
            Stream.of(tree.getColumns()).skip(1).forEach(TreeColumn::dispose);
            tree.getColumn(0).setText(headers.get(0));
            GC gc = new GC(tree);
            for (String header : headers.subList(1, headers.size())) {
                TreeColumn column = new TreeColumn(tree, SWT.RIGHT);
                column.setText(header);
                column.setWidth(Math.max(gc.textExtent(header).x + 30, gc.textExtent("88.8 ms").x + 16));
            }
            gc.dispose();
            setAgain(tree.getHeaderBackground(), tree::setHeaderBackground);
            setAgain(tree.getHeaderForeground(), tree::setHeaderForeground);
            fitNames();
        }
    }

    private void show(PathSummary pathSummary) {
        tree.removeAll();
        showHeaders(pathSummary.headers());
        for (PathSummary.Group group : pathSummary.groups()) {
            if (group.rows().isEmpty()) {
                continue;
            }
            TreeItem parent = new TreeItem(tree, SWT.NONE);
            parent.setText(group.name());
            for (PathSummary.Row row : group.rows()) {
                TreeItem item = new TreeItem(parent, SWT.NONE);
                item.setText(pathSummary.cells(row).toArray(String[]::new));
                item.setData(row);
                item.setImage(row.palette() == null ? null : swatch(row.palette()));
            }
            parent.setExpanded(true);
        }
        chart.redraw();
    }

    /** Gives the names all the room that the figures leave. */
    private void fitNames() {
        int figures = Stream.of(tree.getColumns())
                .skip(1)
                .mapToInt(TreeColumn::getWidth)
                .sum();
        tree.getColumn(0).setWidth(Math.max(170, tree.getClientArea().width - figures - 6));
    }

    private void paint(GC gc) {
        PathSummary shown = summary.get();
        if (shown == null) {
            return;
        }
        gc.drawString(shown.title(), 6, 0, true);
        long longest = Math.max(1, Math.max(sum(shown, PathSummary.Row::focus), sum(shown, PathSummary.Row::typical)));
        bar(gc, shown, shown.focusTitle(), PathSummary.Row::focus, BAR + 2, longest);
        bar(gc, shown, "Typical", PathSummary.Row::typical, 2 * BAR + 4, longest);
    }

    private static long sum(PathSummary shown, ToLongFunction<PathSummary.Row> amount) {
        return shown.causes().stream().mapToLong(amount).sum();
    }

    private void bar(
            GC gc, PathSummary shown, String title, ToLongFunction<PathSummary.Row> amount, int y, long longest) {
        int left = gc.stringExtent("This request").x + 14;
        double scale = (chart.getSize().x - left - gc.stringExtent("88.8 ms").x - 14.0) / longest;
        gc.drawString(title, 6, y, true);
        long reached = 0;
        for (PathSummary.Row row : shown.causes()) {
            gc.setBackground(colour(requireNonNull(row.palette())));
            int x = (int) (reached * scale);
            reached += amount.applyAsLong(row);
            gc.fillRectangle(left + x, y + 1, (int) (reached * scale) - x, BAR - 2);
        }
        gc.drawString(Words.duration(reached), left + (int) (reached * scale) + 6, y, true);
    }

    @Override
    void clear() {
        summary.clear();
        tree.removeAll();
    }
}
