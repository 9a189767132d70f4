package org.spanwake.ui.views;

import static org.spanwake.ui.views.Widgets.setAgain;
import static org.spanwake.ui.views.Widgets.stretched;
import static org.spanwake.ui.views.Widgets.swatch;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.eclipse.jface.action.MenuManager;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Table;
import org.eclipse.swt.widgets.TableColumn;
import org.eclipse.swt.widgets.TableItem;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.spanwake.core.RequestAspect;
import org.spanwake.core.RequestSegment;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.Palette;
import org.spanwake.engine.internal.model.spans.Spans;

/** The view that lists the requests in a table. Sorting runs in the background. */
@SuppressWarnings("NullAway.Init") // createContent sets the controls
public final class RequestsTableView extends RequestsView {
    public static final String ID = "org.spanwake.ui.table";

    /** How many rows are added at a time as the user scrolls down. GTK creates even virtual rows on the UI thread. */
    private static final int PAGE = 500;

    /** They are added when a row this near to the end comes into sight. */
    private static final int AHEAD = 50;

    private static final int WIDEST_COLUMN = 190;

    /** The requests to list, in order, and the columns that the recording has values for. */
    private record Content(List<RequestSegment> rows, List<RequestAspect> columns) {}

    private Table table;
    private List<RequestAspect> columns = List.of();
    private RequestAspect sortedBy = RequestAspect.DURATION;
    private boolean descending = true;
    private List<RequestSegment> rows = List.of();
    private final BackgroundValue<Content> content = new BackgroundValue<>();

    public RequestsTableView() {
        super(ID);
    }

    @Override
    void createContent(Composite parent) {
        addSearch();
        table = stretched(new Table(parent, SWT.VIRTUAL | SWT.FULL_SELECTION | SWT.SINGLE), true);
        table.setHeaderVisible(true);
        table.addListener(SWT.SetData, event -> {
            // GTK also asks for rows that are being removed.
            if (event.index >= 0 && event.index < rows.size()) {
                fill((TableItem) event.item, rows.get(event.index));
            }
            int wanted = Math.min(rows.size(), ((event.index + AHEAD) / PAGE + 1) * PAGE);
            if (wanted > table.getItemCount()) {
                updater()
                        .onUiThread(() ->
                                table.setItemCount(Math.max(table.getItemCount(), Math.min(wanted, rows.size()))));
            }
        });
        table.addListener(
                SWT.Selection,
                event -> withSelectedRow((trace, requests) -> Navigation.reveal(trace, requests, selectedRoot())));
        MenuManager menu = new MenuManager();
        menu.setRemoveAllWhenShown(true);
        menu.addMenuListener(m -> withSelectedRow((trace, requests) ->
                new SpanMenu(getSite().getPage(), trace, requests, selectedRoot(), Long.MIN_VALUE).fill(m)));
        table.setMenu(menu.createContextMenu(table));
    }

    private void fill(TableItem item, RequestSegment request) {
        item.setText(columns.stream().map(column -> column.show(request)).toArray(String[]::new));
        item.setImage(columns.indexOf(RequestAspect.MAIN_CAUSE), swatch(Palette.of(request.mainCause())));
    }

    /** Adds a column that fits the slowest requests, which have the most to show. */
    private void addColumn(RequestAspect aspect, Requests requests) {
        TableColumn column = new TableColumn(table, aspect.isTime() ? SWT.RIGHT : SWT.LEFT);
        column.setText(aspect.getName());
        column.setToolTipText(aspect.getHelpText());
        column.setMoveable(true);
        column.addListener(SWT.Selection, event -> {
            descending = sortedBy == aspect ? !descending : aspect.isTime();
            sortedBy = aspect;
            refresh();
        });
        GC gc = new GC(table);
        int widest = requests.slowestFirst().stream()
                .limit(50)
                .mapToInt(row -> gc.textExtent(aspect.show(row)).x)
                .max()
                .orElse(0);
        int cell = widest + (aspect == RequestAspect.MAIN_CAUSE ? 32 : 12);
        int header = gc.textExtent(aspect.getName()).x + (aspect == RequestAspect.DURATION ? 44 : 26);
        gc.dispose();
        column.setWidth(Math.max(header, Math.min(WIDEST_COLUMN, cell)));
    }

    public Table table() {
        return table;
    }

    private int selectedRoot() {
        return rows.get(table.getSelectionIndex()).root();
    }

    private void withSelectedRow(BiConsumer<ITmfTrace, Requests> action) {
        if (table.getSelectionIndex() >= 0 && table.getSelectionIndex() < rows.size()) {
            updater().with(action);
        }
    }

    @Override
    void update(ITmfTrace trace, Requests requests) {
        RequestSelection selection = RequestSelection.of(requests);
        RequestAspect column = sortedBy;
        boolean down = descending;
        List<RequestAspect> known = columns;
        content.update(
                updater(),
                Arrays.asList(requests, selection.shown(), column, down),
                () -> new Content(
                        column.sort(
                                requests.slowestFirst().stream()
                                        .filter(selection.filter())
                                        .toList(),
                                down),
                        known.isEmpty() ? RequestAspect.worthShowing(requests) : known),
                found -> show(requests, found));
        showSelection(requests);
    }

    private void show(Requests requests, Content found) {
        table.removeAll();
        if (columns.isEmpty()) {
            columns = found.columns();
            columns.forEach(aspect -> addColumn(aspect, requests));
            setAgain(table.getHeaderBackground(), table::setHeaderBackground);
            setAgain(table.getHeaderForeground(), table::setHeaderForeground);
        }
        rows = found.rows();
        table.setSortColumn(table.getColumn(columns.indexOf(sortedBy)));
        table.setSortDirection(descending ? SWT.DOWN : SWT.UP);
        table.setItemCount(Math.min(PAGE, rows.size()));
        table.setTopIndex(0);
        showSelection(requests);
    }

    private void showSelection(Requests requests) {
        int span = RequestSelection.of(requests).span();
        int index =
                span == Spans.NONE ? -1 : rows.subList(0, table.getItemCount()).indexOf(requests.request(span));
        if (index < 0) {
            table.deselectAll();
        } else if (index != table.getSelectionIndex()) {
            // GTK animates the scrolling of a visible table for 200 ms, and those frames would hold up the other views.
            table.setVisible(table.isFocusControl());
            table.setSelection(index);
            table.setVisible(true);
        }
    }

    @Override
    void clear() {
        rows = List.of();
        content.clear();
        table.removeAll();
        columns = List.of();
        sortedBy = RequestAspect.DURATION;
        descending = true;
        Stream.of(table.getColumns()).forEach(TableColumn::dispose);
    }
}
