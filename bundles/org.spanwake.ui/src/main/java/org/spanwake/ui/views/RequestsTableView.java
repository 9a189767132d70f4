package org.spanwake.ui.views;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.jface.action.MenuManager;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Table;
import org.eclipse.swt.widgets.TableColumn;
import org.eclipse.swt.widgets.TableItem;
import org.eclipse.swt.widgets.Text;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.spanwake.core.RequestAspect;
import org.spanwake.core.RequestSegment;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.text.Words;

/** The view that lists the requests in a table. Sorting and filtering run in the background. */
@SuppressWarnings("NullAway.Init") // createContent sets the controls
public final class RequestsTableView extends RequestsView {
    public static final String ID = "org.spanwake.ui.table";

    /** How many rows are added at a time as the user scrolls down. GTK creates even virtual rows on the UI thread. */
    private static final int PAGE = 500;

    private Text filter;
    private Label count;
    private Table table;
    private final List<RequestAspect> columns = new ArrayList<>(RequestAspect.ALL);
    private RequestAspect sortedBy = RequestAspect.DURATION;
    private List<RequestSegment> rows = List.of();
    private List<?> rowsKey = List.of();

    public RequestsTableView() {
        super(ID);
        columns.add(2, RequestAspect.DURATION);
    }

    @Override
    void createContent(Composite parent) {
        Composite bar = stretched(new Composite(parent, SWT.NONE), false);
        GridLayoutFactory.fillDefaults().numColumns(2).margins(2, 0).applyTo(bar);
        filter = stretched(new Text(bar, SWT.SEARCH | SWT.ICON_CANCEL), false);
        filter.setMessage("Filter, or a trace id and Enter");
        filter.addListener(SWT.Modify, event -> updater().with(this::update));
        filter.addListener(SWT.DefaultSelection, event -> updater().with(this::goToTrace));
        count = new Label(bar, SWT.NONE);
        table = stretched(new Table(parent, SWT.VIRTUAL | SWT.FULL_SELECTION | SWT.SINGLE), true);
        table.setHeaderVisible(true);
        columns.forEach(this::addColumn);
        table.setSortColumn(table.getColumn(columns.indexOf(sortedBy)));
        table.setSortDirection(SWT.DOWN);
        table.addListener(SWT.SetData, event -> {
            // GTK also asks for rows that are being removed.
            if (event.index >= 0 && event.index < rows.size()) {
                ((TableItem) event.item)
                        .setText(columns.stream()
                                .map(column -> column.show(rows.get(event.index)))
                                .toArray(String[]::new));
            }
            if (event.index == table.getItemCount() - 1 && table.getItemCount() < rows.size()) {
                updater().onUiThread(() -> table.setItemCount(Math.min(table.getItemCount() + PAGE, rows.size())));
            }
        });
        table.addListener(
                SWT.Selection,
                event ->
                        withSelectedRow((trace, requests) -> RequestSelection.reveal(trace, requests, selectedRoot())));
        MenuManager menu = new MenuManager();
        menu.setRemoveAllWhenShown(true);
        menu.addMenuListener(m -> withSelectedRow((trace, requests) ->
                new SpanMenu(getSite().getPage(), trace, requests, selectedRoot(), Long.MIN_VALUE).fill(m)));
        table.setMenu(menu.createContextMenu(table));
    }

    private void addColumn(RequestAspect aspect) {
        TableColumn column = new TableColumn(table, aspect.isTime() ? SWT.RIGHT : SWT.LEFT);
        column.setText(aspect.getName());
        column.setToolTipText(aspect.getHelpText());
        column.setMoveable(true);
        column.addListener(SWT.Selection, event -> {
            boolean descending = sortedBy == aspect ? table.getSortDirection() == SWT.UP : aspect.isTime();
            sortedBy = aspect;
            table.setSortColumn(column);
            table.setSortDirection(descending ? SWT.DOWN : SWT.UP);
            updater().with(this::update);
        });
    }

    public Table table() {
        return table;
    }

    public Text filter() {
        return filter;
    }

    private int selectedRoot() {
        return rows.get(table.getSelectionIndex()).root();
    }

    private void withSelectedRow(BiConsumer<ITmfTrace, Requests> action) {
        if (table.getSelectionIndex() >= 0 && table.getSelectionIndex() < rows.size()) {
            updater().with(action);
        }
    }

    private void goToTrace(ITmfTrace trace, Requests requests) {
        String id = filter.getText();
        Job.createSystem("Finding a trace", monitor -> {
                    int found = requests.find(id);
                    if (found != Spans.NONE) {
                        RequestSelection.reveal(trace, requests, found);
                    }
                })
                .schedule();
    }

    @Override
    void update(ITmfTrace trace, Requests requests) {
        RequestSelection selection = RequestSelection.of(requests);
        List<String> words =
                List.of(filter.getText().strip().toLowerCase(Locale.ROOT).split("\\s+"));
        RequestAspect column = sortedBy;
        boolean descending = table.getSortDirection() == SWT.DOWN;
        List<?> key = Arrays.asList(requests, selection.picked(), words, sortedBy, table.getSortDirection());
        if (key.equals(rowsKey)) {
            showSelection(requests);
            return;
        }
        updater()
                .inBackground(
                        () -> column.sort(
                                requests.slowestFirst().stream()
                                        .filter(selection.filter())
                                        .filter(row -> matches(row, words))
                                        .toList(),
                                descending),
                        found -> show(requests, key, found));
        rowsKey = List.of();
    }

    private boolean matches(RequestSegment row, List<String> words) {
        return words.stream()
                .allMatch(word -> word.isEmpty()
                        || columns.stream()
                                .anyMatch(column -> !column.isTime()
                                        && column.show(row)
                                                .toLowerCase(Locale.ROOT)
                                                .contains(word)));
    }

    private void show(Requests requests, List<?> key, List<RequestSegment> found) {
        rows = found;
        rowsKey = key;
        table.removeAll();
        table.setItemCount(Math.min(PAGE, found.size()));
        table.setTopIndex(0);
        int all = requests.slowestFirst().size();
        count.setText((found.size() == all ? "" : Words.number(found.size()) + " of ") + Words.count(all, "request"));
        count.getParent().layout();
        fitColumns(requests);
        showSelection(requests);
    }

    /** Sizes the columns to fit the slowest requests, which have the most to show. */
    private void fitColumns(Requests requests) {
        GC gc = new GC(table);
        for (int i = 0; i < columns.size(); i++) {
            RequestAspect aspect = columns.get(i);
            int widest = requests.slowestFirst().stream()
                    .limit(20)
                    .mapToInt(row -> gc.textExtent(aspect.show(row)).x)
                    .max()
                    .orElse(0);
            table.getColumn(i)
                    .setWidth(Math.min(
                            200,
                            Math.max(
                                    widest + 12,
                                    gc.textExtent(aspect.getName()).x + (aspect == RequestAspect.DURATION ? 44 : 26))));
        }
        gc.dispose();
    }

    private void showSelection(Requests requests) {
        int span = RequestSelection.of(requests).span();
        int index =
                span == Spans.NONE ? -1 : rows.subList(0, table.getItemCount()).indexOf(requests.request(span));
        if (index < 0) {
            table.deselectAll();
        } else if (index != table.getSelectionIndex()) {
            table.setSelection(index);
        }
    }

    @Override
    void clear() {
        rows = List.of();
        rowsKey = List.of();
        table.removeAll();
    }
}
