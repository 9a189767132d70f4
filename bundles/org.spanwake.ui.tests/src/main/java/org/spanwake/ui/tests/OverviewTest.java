package org.spanwake.ui.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.RGB;
import org.eclipse.swt.widgets.Canvas;
import org.eclipse.swt.widgets.Event;
import org.eclipse.swt.widgets.Table;
import org.eclipse.swt.widgets.TableColumn;
import org.eclipse.swt.widgets.Tree;
import org.eclipse.tracecompass.tmf.core.dataprovider.DataProviderManager;
import org.eclipse.tracecompass.tmf.core.dataprovider.DataProviderParameterUtils;
import org.eclipse.tracecompass.tmf.core.dataprovider.IDataProviderDescriptor;
import org.eclipse.tracecompass.tmf.core.signal.TmfSelectionRangeUpdatedSignal;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalManager;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimestamp;
import org.junit.jupiter.api.Test;
import org.spanwake.core.RequestAnalysisModule;
import org.spanwake.core.providers.CriticalPathDataProvider;
import org.spanwake.core.providers.Palette;
import org.spanwake.core.providers.RequestTimelineDataProvider;
import org.spanwake.core.providers.TreeDataProvider;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.text.Durations;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.ui.views.FindingsView;
import org.spanwake.ui.views.IoView;
import org.spanwake.ui.views.LatencyView;
import org.spanwake.ui.views.PathSummaryView;
import org.spanwake.ui.views.RequestSelection;
import org.spanwake.ui.views.RequestsTableView;

class OverviewTest extends Bench {
    private static List<String> headers(Table table) {
        return Stream.of(table.getColumns()).map(TableColumn::getText).toList();
    }

    /** Turns the wheel some steps away from the user, or towards them if negative. */
    private static void wheel(Canvas chart, int x, int steps, int keys) {
        Event event = new Event();
        event.x = x;
        event.count = 3 * Integer.signum(steps);
        event.stateMask = keys;
        IntStream.range(0, Math.abs(steps)).forEach(step -> chart.notifyListeners(SWT.MouseVerticalWheel, event));
    }

    private Set<Integer> pickAllInSight(Canvas chart) {
        settle();
        mouse(chart, SWT.MouseDown, 0, 0);
        mouse(chart, SWT.MouseUp, chart.getSize().x, chart.getSize().y);
        return IntStream.of(RequestSelection.of(requests).picked()).boxed().collect(Collectors.toSet());
    }

    static List<String> column(Table table, String name) {
        int index = headers(table).indexOf(name);
        return IntStream.range(0, table.getItemCount())
                .mapToObj(row -> table.getItem(row).getText(index))
                .toList();
    }

    static List<String> cells(Tree tree, int group, int column) {
        return group >= tree.getItemCount()
                ? List.of()
                : Stream.of(tree.getItem(group).getItems())
                        .map(item -> item.getText(column))
                        .toList();
    }

    @Test
    void theTableSortsAndSelects() throws IOException {
        open("mutex");
        RequestsTableView view = view(RequestsTableView.ID);
        Table table = view.table();
        expect("BBBBBAAAAACCCCC", () -> String.join("", column(table, "Operation")));
        assertEquals(
                "C " + requests.spans().traceId(span(0)),
                column(table, "Top blocker").get(0));
        table.getColumn(headers(table).indexOf("Operation")).notifyListeners(SWT.Selection, new Event());
        expect("AAAAABBBBBCCCCC", () -> String.join("", column(table, "Operation")));
        table.setSelection(0);
        table.notifyListeners(SWT.Selection, new Event());
        assertEquals(span(1), RequestSelection.of(requests).span());
        assertTrue(windowRange().getEndTime().toNanos() < requests.spans().start(span(3)));
        assertEquals(15, RequestAnalysisModule.of(trace).getSegmentStore().size());
    }

    @Test
    void theTableFollowsTheSelectionAndGrowsAsItIsScrolled() throws IOException {
        open("lossy");
        Table table = this.<RequestsTableView>view(RequestsTableView.ID).table();
        expect(500, table::getItemCount);
        RequestSelection.select(requests, requests.slowestFirst().get(200).root());
        expect(200, table::getSelectionIndex);
        settle();
        expect(true, () -> table.isVisible() && table.getTopIndex() > 170 && table.getTopIndex() <= 200);
        // GTK drops a scroll that is asked for before it has laid the table out again, so this one is repeated.
        expect(655, () -> {
            table.setTopIndex(480);
            return table.getItemCount();
        });
        assertTrue(column(table, "Quality").stream()
                        .filter(flags -> flags.contains("lost_events"))
                        .count()
                > 600);
        forgiveOthersErrors();
    }

    @Test
    void draggingOverAChartPicksThoseRequestsEverywhere() throws IOException {
        open("mutex");
        LatencyView view = view(LatencyView.ID);
        settle();
        choose(view.operation(), "lab C");
        settle();
        // The first C took 44 ms and the others 40.
        Point size = view.histogram().getSize();
        mouse(view.histogram(), SWT.MouseDown, 62 + (size.x - 70) / 2, 10);
        mouse(view.histogram(), SWT.MouseUp, size.x, 30);
        assertArrayEquals(new int[] {span(0)}, RequestSelection.of(requests).picked());
        size = view.scatter().getSize();
        mouse(view.scatter(), SWT.MouseDown, 62 + (size.x - 70) / 2, 0);
        mouse(view.scatter(), SWT.MouseUp, size.x, size.y);
        assertEquals(
                Set.of(span(9), span(12)),
                IntStream.of(RequestSelection.of(requests).picked()).boxed().collect(Collectors.toSet()));
        expect(List.of("2 requests picked", "lab C", "lab C"), () -> names(timeline()));
        RequestsTableView table = view(RequestsTableView.ID);
        page.activate(table);
        expect(2, table.table()::getItemCount);
    }

    @Test
    void thePathSummaryCoversARequestAnOperationOrATimeRange() throws IOException {
        open("mutex");
        PathSummaryView view = view(PathSummaryView.ID);
        choose(view.scope(), "Selected request");
        expect(List.of("lab B"), () -> cells(view.tree(), 1, 0));
        assertEquals(
                List.of("Lock", Words.duration(requests.totals(span(2)).in(Cause.LOCK))),
                List.of(
                        cells(view.tree(), 0, 0).get(0),
                        cells(view.tree(), 0, 1).get(0)));
        assertEquals(List.of(requests.labelWithId(span(0)), requests.labelWithId(span(1))), cells(view.tree(), 2, 0));
        choose(view.scope(), "lab B");
        Operation b = requests.summary().operations().get(0);
        expect(
                List.of(Words.duration(b.all().in(Cause.LOCK))),
                () -> cells(view.tree(), 0, 3).stream().limit(1).toList());
        assertEquals(
                Words.duration(b.typical().meanPerRequest(b.typical().in(Cause.LOCK))),
                cells(view.tree(), 0, 2).get(0));
        choose(view.scope(), "Selected time range");
        long start = requests.spans().start(span(3));
        TmfSignalManager.dispatchSignal(new TmfSelectionRangeUpdatedSignal(
                this, TmfTimestamp.fromNanos(start), TmfTimestamp.fromNanos(start + 1000), trace));
        expect(List.of("lab C"), () -> cells(view.tree(), 1, 0));
        choose(view.scope(), "Selected request");
    }

    @Test
    void thePathSummaryDividesARequestAmongItsSpans() throws IOException {
        open("shop");
        PathSummaryView view = view(PathSummaryView.ID);
        choose(view.scope(), "Selected request");
        RequestSelection.select(
                requests,
                requests.tree()
                        .requests()
                        .filter(root -> requests.spans().traceId(root).startsWith("c50a035d"))
                        .findFirst()
                        .orElseThrow());
        // By the workload's own notes, of its 168.8 ms, 132.7 went to reserving and 30.5 to charging.
        expect(
                List.of("java reserve stock", "java charge card", "java POST /checkout"),
                () -> cells(view.tree(), 1, 0));
        settle();
        assertArrayEquals(
                new double[] {132.7, 30.5, 5.6},
                cells(view.tree(), 1, 1).stream()
                        .mapToDouble(cell -> Durations.nanos(cell) / 1e6)
                        .toArray(),
                2);
    }

    @Test
    void theTableLeadsWithTheMainCauseAndLeavesOutEmptyColumns() throws IOException {
        open("cassandra");
        window.getShell().setSize(1920, 1080);
        Table table = this.<RequestsTableView>view(RequestsTableView.ID).table();
        expect(52, table::getItemCount);
        settle();
        assertEquals(
                List.of("Main cause", "Throttled"),
                List.of(headers(table).get(0), table.getItem(0).getText(0)));
        ImageData swatch = table.getItem(0).getImage(0).getImageData();
        RGB colour = swatch.palette.getRGB(swatch.getPixel(1, 1));
        assertEquals(
                Palette.of(Cause.THROTTLED).colour(), "#%02X%02X%02X".formatted(colour.red, colour.green, colour.blue));
        headers(table)
                .forEach(name ->
                        assertFalse(String.join("", column(table, name)).isEmpty(), name));
        int throttledEnd = IntStream.rangeClosed(0, headers(table).indexOf("Throttled"))
                .map(i -> table.getColumn(i).getWidth())
                .sum();
        assertTrue(
                throttledEnd > 0 && throttledEnd <= table.getClientArea().width,
                throttledEnd + " in " + table.getClientArea());
        open("mutex");
        view(RequestsTableView.ID);
        expect("Lock", () -> table.getItemCount() == 15 ? table.getItem(0).getText(0) : "");
        assertFalse(headers(table).contains("Throttled"));
    }

    @Test
    void theLatencyChartsZoomAndScroll() throws IOException {
        open("mutex");
        LatencyView view = view(LatencyView.ID);
        settle();
        choose(view.operation(), "All operations");
        // Five steps leave an eighth of the time, in which one of the five rounds starts.
        wheel(view.scatter(), 0, 5, SWT.NONE);
        assertEquals(Set.of(span(0), span(1), span(2)), pickAllInSight(view.scatter()));
        wheel(view.scatter(), 0, -100, SWT.SHIFT);
        wheel(view.scatter(), view.scatter().getSize().x, -1, SWT.NONE);
        assertEquals(Set.of(span(12), span(13), span(14)), pickAllInSight(view.scatter()));
        wheel(view.scatter(), 0, -4, SWT.NONE);
        assertEquals(15, pickAllInSight(view.scatter()).size());
        // The first B took 72 ms, and no other request over 64.
        wheel(view.histogram(), view.histogram().getSize().x, 4, SWT.NONE);
        assertEquals(Set.of(span(2)), pickAllInSight(view.histogram()));
        Event home = new Event();
        home.keyCode = SWT.HOME;
        view.histogram().notifyListeners(SWT.KeyDown, home);
        assertEquals(15, pickAllInSight(view.histogram()).size());
    }

    @Test
    void theIoChartZooms() throws IOException {
        open("disk");
        IoView view = view(IoView.ID);
        settle();
        view.readButton().notifyListeners(SWT.Selection, new Event());
        until("the chart is drawn", () -> !view.legend().isEmpty());
        List<String> whole = view.legend();
        wheel(view.chart(), view.chart().getSize().x / 2, 6, SWT.NONE);
        int inSight = pickAllInSight(view.chart()).size();
        assertTrue(inSight < 20, inSight + " of 40 requests");
        assertNotEquals(whole, view.legend());
        wheel(view.chart(), 0, -6, SWT.NONE);
        assertEquals(40, pickAllInSight(view.chart()).size());
        assertEquals(whole, view.legend());
        page.hideView(view);
    }

    @Test
    void aDoubleClickOnAFindingShowsItsExamples() throws IOException {
        open("lifted");
        FindingsView view = view(FindingsView.ID);
        expect(true, () -> view.text().getText().startsWith("1. A CPU limit on lab (period 100 ms)"));
        for (int example : requests.findings().get(0).examples()) {
            view.text().setCaretOffset(5);
            mouse(view.text(), SWT.MouseDoubleClick, 20, 10);
            assertEquals(example, RequestSelection.of(requests).span());
            settle();
            expect(true, () -> longBars(row(timeline(), example)).contains("THROTTLED"));
        }
    }

    /** The cause and the span that lead the provider's summary. */
    private List<String> largest(Map<String, Object> parameters) {
        List<String> names = new TreeDataProvider.SummaryFactory()
                .createProvider(trace).fetchTree(parameters, null).getModel().getEntries().stream()
                        .map(entry -> entry.getName())
                        .toList();
        return List.of(names.get(names.indexOf("By cause") + 1), names.get(names.indexOf("By span") + 1));
    }

    @Test
    void everyProviderAnswersWithoutAView() throws IOException {
        open("mutex");
        List<String> ids = DataProviderManager.getInstance().getAvailableProviders(trace).stream()
                .map(IDataProviderDescriptor::getId)
                .filter(id -> id.startsWith("org.spanwake"))
                .sorted()
                .toList();
        assertEquals(
                List.of(
                        CriticalPathDataProvider.ID,
                        TreeDataProvider.FINDINGS_ID,
                        TreeDataProvider.SUMMARY_ID,
                        RequestTimelineDataProvider.ID),
                ids);
        assertEquals(
                List.of("Lock", "lab B"),
                largest(Map.of(DataProviderParameterUtils.REQUESTED_ITEMS_KEY, List.of((long) span(2)))));
        assertEquals(
                List.of("Own CPU", "lab C"),
                largest(Map.of(
                        DataProviderParameterUtils.REQUESTED_ITEMS_KEY, List.of((long) span(0), (long) span(3)))));
        long start = requests.spans().start(span(3));
        assertEquals(
                List.of("Own CPU", "lab C"),
                largest(Map.of(DataProviderParameterUtils.REQUESTED_TIME_KEY, List.of(start, start + 1000))));
        assertTrue(new TreeDataProvider.FindingsFactory()
                .createProvider(trace)
                .fetchTree(Map.of(), null)
                .getModel()
                .getEntries()
                .get(0)
                .getName()
                .contains("for a lock, held by C"));
    }
}
