package org.spanwake.ui.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.widgets.Event;
import org.eclipse.swt.widgets.Table;
import org.eclipse.swt.widgets.TableColumn;
import org.eclipse.swt.widgets.Tree;
import org.eclipse.tracecompass.tmf.core.dataprovider.DataProviderManager;
import org.eclipse.tracecompass.tmf.core.dataprovider.IDataProviderDescriptor;
import org.eclipse.tracecompass.tmf.core.signal.TmfSelectionRangeUpdatedSignal;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalManager;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimestamp;
import org.junit.jupiter.api.Test;
import org.spanwake.core.RequestAnalysisModule;
import org.spanwake.core.providers.CriticalPathDataProvider;
import org.spanwake.core.providers.Query;
import org.spanwake.core.providers.RequestTimelineDataProvider;
import org.spanwake.core.providers.TreeDataProvider;
import org.spanwake.engine.internal.analysis.summary.Operation;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.ui.views.FindingsView;
import org.spanwake.ui.views.LatencyView;
import org.spanwake.ui.views.PathSummaryView;
import org.spanwake.ui.views.RequestSelection;
import org.spanwake.ui.views.RequestsTableView;

class OverviewTest extends Bench {
    private static List<String> column(Table table, String name) {
        int index =
                Stream.of(table.getColumns()).map(TableColumn::getText).toList().indexOf(name);
        return IntStream.range(0, table.getItemCount())
                .mapToObj(row -> table.getItem(row).getText(index))
                .toList();
    }

    private static List<String> cells(Tree tree, int group, int column) {
        return group >= tree.getItemCount()
                ? List.of()
                : Stream.of(tree.getItem(group).getItems())
                        .map(item -> item.getText(column))
                        .toList();
    }

    @Test
    void theTableSortsFiltersSelectsAndGoesToATraceId() throws IOException {
        open("mutex");
        RequestsTableView view = view(RequestsTableView.ID);
        Table table = view.table();
        expect("BBBBBAAAAACCCCC", () -> String.join("", column(table, "Operation")));
        assertEquals(
                "C " + requests.spans().traceId(span(0)),
                column(table, "Top blocker").get(0));
        table.getColumn(1).notifyListeners(SWT.Selection, new Event());
        expect("AAAAABBBBBCCCCC", () -> String.join("", column(table, "Operation")));
        table.setSelection(0);
        table.notifyListeners(SWT.Selection, new Event());
        assertEquals(span(1), RequestSelection.of(requests).span());
        assertTrue(windowRange().getEndTime().toNanos() < requests.spans().start(span(3)));
        view.filter().setText(requests.spans().traceId(span(14)).toUpperCase(Locale.ROOT));
        expect(List.of(requests.spans().traceId(span(14))), () -> column(table, "Trace id"));
        view.filter().notifyListeners(SWT.DefaultSelection, new Event());
        expect(span(14), () -> RequestSelection.of(requests).span());
        view.filter().setText("");
        assertEquals(15, RequestAnalysisModule.of(trace).getSegmentStore().size());
    }

    @Test
    void theTableGrowsAsItIsScrolled() throws IOException {
        open("lossy");
        Table table = this.<RequestsTableView>view(RequestsTableView.ID).table();
        expect(500, table::getItemCount);
        table.setTopIndex(499);
        expect(655, table::getItemCount);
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
        expect(2, table.table()::getItemCount);
    }

    @Test
    void thePathSummaryCoversARequestAnOperationOrATimeRange() throws IOException {
        open("mutex");
        PathSummaryView view = view(PathSummaryView.ID);
        choose(view.scope(), "Selected request");
        expect(List.of("worker-C (226)", "worker-B (228)", "worker-A (227)"), () -> cells(view.tree(), 1, 0));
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
        expect(List.of("worker-C (226)"), () -> cells(view.tree(), 1, 0));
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
        Map<String, Object> selected = Map.of(Query.SELECTED, List.of((long) span(2)));
        assertEquals(
                "Lock",
                new TreeDataProvider.SummaryFactory()
                        .createProvider(trace)
                        .fetchTree(selected, null)
                        .getModel()
                        .getEntries()
                        .get(1)
                        .getName());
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
