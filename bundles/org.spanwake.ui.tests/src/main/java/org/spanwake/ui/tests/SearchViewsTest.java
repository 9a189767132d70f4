package org.spanwake.ui.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.util.List;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Event;
import org.eclipse.swt.widgets.Table;
import org.eclipse.swt.widgets.Text;
import org.eclipse.ui.actions.ActionFactory;
import org.eclipse.ui.handlers.IHandlerService;
import org.junit.jupiter.api.Test;
import org.spanwake.ui.views.FindingsView;
import org.spanwake.ui.views.LatencyView;
import org.spanwake.ui.views.Navigation;
import org.spanwake.ui.views.PathSummaryView;
import org.spanwake.ui.views.RequestSelection;
import org.spanwake.ui.views.RequestsTableView;

class SearchViewsTest extends Bench {
    private static String operations(Table table) {
        return String.join("", OverviewTest.column(table, "Operation"));
    }

    @Test
    void oneSearchNarrowsEveryView() throws IOException {
        open("mutex");
        Navigation.zoom(trace, requests.start(), requests.end());
        RequestSelection.select(requests, span(0));
        RequestsTableView table = view(RequestsTableView.ID);
        settle();
        table.search().text().setText("lab C");
        expect("CCCCC", () -> operations(table.table()));
        expect(
                List.of("lab C"),
                () -> names(timeline()).stream().skip(1).distinct().toList());

        PathSummaryView summary = view(PathSummaryView.ID);
        settle();
        choose(summary.scope(), "All shown requests");
        expect(List.of("lab C"), () -> OverviewTest.cells(summary.tree(), 1, 0));
        choose(summary.scope(), "Selected request");

        FindingsView findings = view(FindingsView.ID);
        expect(true, () -> findings.text().getText().startsWith("Of the 5 shown requests only:"));
        assertFalse(findings.text().getText().contains("lock-contention"));

        LatencyView latency = view(LatencyView.ID);
        settle();
        choose(latency.operation(), "All operations");
        settle();
        assertEquals("lab C", latency.search().text().getText());
        mouse(latency.scatter(), SWT.MouseDown, 0, 0);
        mouse(
                latency.scatter(),
                SWT.MouseUp,
                latency.scatter().getSize().x,
                latency.scatter().getSize().y);
        assertEquals(5, RequestSelection.of(requests).picked().length);

        widgets(latency.search().text().getParent(), Button.class).get(0).notifyListeners(SWT.Selection, new Event());
        page.activate(findings);
        expect(true, () -> findings.text().getText().contains("lock-contention"));
        assertEquals("", findings.search().text().getText());
    }

    @Test
    void aChildsNameFindsItsRequest() throws IOException {
        open("cassandra");
        RequestsTableView view = view(RequestsTableView.ID);
        expect(52, view.table()::getItemCount);
        // The client wrote and read in turn.
        view.search().text().setText("mutate");
        expect(26, view.table()::getItemCount);
        view.search().text().setText("cause=throttled");
        expect(
                List.of("Throttled"),
                () -> OverviewTest.column(view.table(), "Main cause").stream()
                        .distinct()
                        .toList());
    }

    @Test
    void aWrongQuerySaysWhyAndEnterGoesToATraceId() throws IOException {
        open("mutex");
        RequestsTableView view = view(RequestsTableView.ID);
        settle();
        Text field = view.search().text();
        // By the workload's own notes, every B took over 61 ms and no other request did.
        field.setText("duration > 60.5ms");
        expect("BBBBB", () -> operations(view.table()));
        field.setText("duration > 60");
        expect(true, () -> view.search().problem().startsWith("'60' is no duration"));
        expect(15, view.table()::getItemCount);
        assertEquals("duration > 60", field.getText());
        field.setText("62FB8E72958BB8397DE77DE9675B8109");
        field.notifyListeners(SWT.DefaultSelection, new Event());
        expect(span(1), () -> RequestSelection.of(requests).span());
        expect("A", () -> operations(view.table()));
        assertEquals("", view.search().problem());

        // Enter stays within a pick, although a slower request matches too.
        Navigation.pick(trace, requests, new int[] {span(3), span(5)}, "Two");
        field.setText("lab");
        field.notifyListeners(SWT.DefaultSelection, new Event());
        expect(span(5), () -> RequestSelection.of(requests).span());
        open("lifted");
        assertEquals("", field.getText());
    }

    @Test
    void aViewThatIsActivatedLeavesTheKeyboardToItsContent() throws Exception {
        open("mutex");
        RequestsTableView view = view(RequestsTableView.ID);
        settle();
        window.getShell().forceActive();
        page.activate(timeline());
        page.activate(view);
        expect(view.table(), () -> window.getShell().getDisplay().getFocusControl());
        view.getSite().getService(IHandlerService.class).executeCommand(ActionFactory.FIND.getCommandId(), null);
        expect(view.search().text(), () -> window.getShell().getDisplay().getFocusControl());
        page.activate(timeline());
    }
}
