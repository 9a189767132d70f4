package org.spanwake.ui.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.ui.views.RequestSelection.WHOLE_SPAN;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.eclipse.jface.action.IAction;
import org.eclipse.swt.SWT;
import org.eclipse.swt.dnd.Clipboard;
import org.eclipse.swt.dnd.TextTransfer;
import org.eclipse.swt.widgets.Display;
import org.eclipse.swt.widgets.Event;
import org.eclipse.swt.widgets.Text;
import org.eclipse.tracecompass.tmf.core.signal.TmfSelectionRangeUpdatedSignal;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalManager;
import org.eclipse.tracecompass.tmf.core.signal.TmfTraceUpdatedSignal;
import org.eclipse.tracecompass.tmf.core.timestamp.ITmfTimestamp;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimeRange;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimestamp;
import org.eclipse.tracecompass.tmf.core.trace.TmfTrace;
import org.eclipse.tracecompass.tmf.ui.views.timegraph.AbstractTimeGraphView;
import org.eclipse.tracecompass.tmf.ui.views.timegraph.BaseDataProviderTimeGraphView;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.TimeGraphViewer;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.TimeGraphEntry;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.widgets.TimeGraphControl;
import org.eclipse.ui.IWorkbenchCommandConstants;
import org.eclipse.ui.contexts.IContextService;
import org.eclipse.ui.handlers.IHandlerService;
import org.junit.jupiter.api.Test;
import org.spanwake.core.WaitBefore;
import org.spanwake.ui.views.CriticalPathView;
import org.spanwake.ui.views.Navigation;
import org.spanwake.ui.views.RequestSelection;
import org.spanwake.ui.views.RequestsTableView;
import org.spanwake.ui.views.SpanMenu;
import org.spanwake.ui.views.ViewUpdater;

/** Moves about in the time graphs by mouse, keys, menu and search. */
class NavigationTest extends Bench {
    private static final String TIME_GRAPH_KEYS = "org.eclipse.tracecompass.tmf.ui.view.timegraph.context";

    /** When the first lookup of the recording with two hosts began, by its own host's clock and the workload's log. */
    private static final long LOOKUP_START = 1798198930657198040L;

    private void press(int key) {
        Event event = new Event();
        event.keyCode = key;
        timeline().getTimeGraphViewer().getTimeGraphControl().notifyListeners(SWT.KeyDown, event);
    }

    private void click(int span, long time) {
        TimeGraphControl control = timeline().getTimeGraphViewer().getTimeGraphControl();
        int y = yOf(control, row(timeline(), span));
        mouse(control, SWT.MouseDown, control.getXForTime(time), y);
        mouse(control, SWT.MouseUp, control.getXForTime(time), y);
    }

    @Test
    void aClickSelectsASegmentAtOnceAndTheArrowKeysStepNoFurtherThanTheSpan() throws IOException {
        openFirstRound();
        TimeGraphViewer viewer = timeline().getTimeGraphViewer();
        int a = span(1);
        click(a, into(a, 20));
        assertEquals(a, RequestSelection.of(requests).span());
        assertEquals(
                20e6, RequestSelection.of(requests).time() - requests.spans().start(a), 0.5e6);

        assertEquals(viewer.getSelectionBegin(), ViewUpdater.selectedTimes(trace)[0]);

        // By the workload's own clock, A had the lock after 39.5 ms.
        press(SWT.ARROW_RIGHT);
        assertEquals(39.5e6, viewer.getSelectionBegin() - requests.spans().start(a), 1e6);
        assertEquals(viewer.getSelectionBegin(), RequestSelection.of(requests).time());

        // The steps must also find the bars that are out of sight.
        Navigation.zoom(trace, into(a, 35), into(a, 45));
        settle();
        IntStream.range(0, 100).forEach(step -> press(SWT.ARROW_LEFT));
        assertEquals(requests.spans().start(a), viewer.getSelectionBegin());
        assertTrue(
                windowRange().contains(TmfTimestamp.fromNanos(requests.spans().start(a))));
        IAction next = actionIn(
                        timeline().getViewSite().getActionBars().getToolBarManager(),
                        viewer.getNextEventAction().getText())
                .orElseThrow();
        IntStream.range(0, 100).forEach(step -> next.run());
        assertEquals(requests.spans().end(a), viewer.getSelectionBegin());
    }

    @Test
    void allViewsFollowACursorThatIsPutOutOfSight() throws IOException {
        openFirstRound();
        ITmfTimestamp inThirdRound = TmfTimestamp.fromNanos(into(span(8), 10));
        TmfSignalManager.dispatchSignal(new TmfSelectionRangeUpdatedSignal(this, inThirdRound));
        assertTrue(windowRange().contains(inThirdRound));
        expect(
                true,
                () -> timeline().rows().stream()
                        .anyMatch(row -> row.getEntryModel().getId() == span(8)));
    }

    @Test
    void aRowKeepsItsBarsOnAReturnToTheSameRange() throws IOException {
        openFirstRound();
        int a = span(1);
        Navigation.pick(trace, requests, new int[] {a}, "picked");
        settle();
        TmfTimeRange before = windowRange();
        List<String> bars = longBars(row(timeline(), a));
        assertFalse(bars.isEmpty());
        Navigation.zoom(trace, into(span(8), 0), into(span(8), 10));
        settle();
        Navigation.zoom(
                trace, before.getStartTime().toNanos(), before.getEndTime().toNanos());
        settle();
        assertEquals(bars, longBars(row(timeline(), a)));
    }

    @Test
    void theRequestsStayInSightWhileTraceCompassIndexes() throws IOException {
        openFirstRound();
        TimeGraphViewer viewer = timeline().getTimeGraphViewer();
        long[] before = {viewer.getTime0(), viewer.getTime1()};
        // While it indexes, an experiment ends at the last event that it has read.
        TmfTimeRange whole = trace.getTimeRange();
        ITmfTimestamp early = TmfTimestamp.fromNanos(whole.getStartTime().toNanos() + 1000);
        try {
            setEnd(early);
            settle();
            assertArrayEquals(before, new long[] {viewer.getTime0(), viewer.getTime1()});
        } finally {
            setEnd(whole.getEndTime());
        }
    }

    private void setEnd(ITmfTimestamp end) {
        assertDoesNotThrow(() -> {
            Method setter = TmfTrace.class.getDeclaredMethod("setEndTime", ITmfTimestamp.class);
            setter.setAccessible(true);
            setter.invoke(trace, end);
        });
        timeline().traceUpdated(new TmfTraceUpdatedSignal(this, trace, trace.getTimeRange(), 0));
    }

    @Test
    void backAndForwardRetraceTheJumps() throws Exception {
        openFirstRound();
        TmfTimeRange firstWindow = windowRange();
        menuAction(span(2), into(span(2), 40), "Go to Blocking Request").run();
        expect("lab A", () -> selectedRow(timeline()));
        menuAction(span(3), WHOLE_SPAN, "Show Requests That This One Delayed").run();
        expect("3 requests picked", () -> title(timeline()));
        settle();

        page.activate(timeline());
        IHandlerService commands = timeline().getSite().getService(IHandlerService.class);
        commands.executeCommand(IWorkbenchCommandConstants.NAVIGATE_BACKWARD_HISTORY, null);
        assertEquals(span(1), RequestSelection.of(requests).span());
        assertNull(RequestSelection.of(requests).picked());
        IAction back = actionIn(timeline().getViewSite().getActionBars().getToolBarManager(), "Back")
                .orElseThrow();
        back.run();
        settle();
        assertEquals(
                List.of("lab B", firstWindow, false),
                List.of(selectedRow(timeline()), windowRange(), back.isEnabled()));
        commands.executeCommand(IWorkbenchCommandConstants.NAVIGATE_FORWARD_HISTORY, null);
        expect("lab A", () -> selectedRow(timeline()));
    }

    @Test
    void theDelayedRequestsAreListedWorstFirst() throws IOException {
        open("saturated");
        boolean differsFromOrderOfStarts = false;
        for (int root : requests.tree().requests().limit(12).toArray()) {
            menuAction(root, WHOLE_SPAN, "Show Requests That This One Delayed").run();
            until(
                    "they are picked",
                    () -> RequestSelection.of(requests).reason().startsWith(requests.labelWithId(root)));
            List<Integer> delayed = IntStream.of(RequestSelection.of(requests).picked())
                    .skip(1)
                    .boxed()
                    .toList();
            Map<Integer, Long> waited = WaitBefore.delayedBy(requests, root);
            Comparator<Integer> worstFirst = Comparator.comparing(other -> -waited.get(other));
            assertEquals(delayed.stream().sorted(worstFirst).toList(), delayed);
            differsFromOrderOfStarts |=
                    !delayed.equals(delayed.stream().sorted().toList());
        }
        assertTrue(differsFromOrderOfStarts);
    }

    @Test
    void theDelayedRequestsAreShownUntilAllAreAskedFor() throws IOException {
        open("mutex");
        menuAction(span(3), WHOLE_SPAN, "Show Requests That This One Delayed").run();
        expect(List.of("3 requests picked", "lab C", "lab A", "lab B"), () -> names(timeline()));
        menuAction(span(3), WHOLE_SPAN, "Show All Requests").run();
        expect("3 requests in view", () -> title(timeline()));
    }

    @Test
    void theTimeGraphsShowOnlyWhatASearchFoundAndGoToItsSlowest() throws IOException {
        open("mutex");
        Navigation.search(requests, "C", new int[] {span(0), span(3)});
        expect(List.of("1 request in view", "lab C"), () -> names(timeline()));
        expect("lab C", () -> title(view(CriticalPathView.ID)));
        showAll();
        expect(List.of("2 requests in view", "lab C", "lab C"), () -> names(timeline()));
        Navigation.pick(trace, requests, new int[] {span(3), span(4)}, "Two");
        expect(List.of("1 request picked", "lab C"), () -> names(timeline()));
        Navigation.search(requests, "none", new int[0]);
        expect(List.of("0 requests picked"), () -> names(timeline()));
    }

    @Test
    void controlFlowShowsTheThreadOnItsOwnHostsClockAndLeavesTheKeysToOtherViews() throws IOException {
        // The view must be new, and so have no rows yet.
        open("two-hosts");
        page.hideView(page.findViewReference(SpanMenu.CONTROL_FLOW_VIEW));
        int lookup = firstSpan("lookup");
        Navigation.reveal(trace, requests, lookup);
        settle();
        menuAction(lookup, WHOLE_SPAN, "Show in Control Flow").run();
        AbstractTimeGraphView controlFlow = (AbstractTimeGraphView) page.findView(SpanMenu.CONTROL_FLOW_VIEW);
        TimeGraphEntry row = awaitSelectedThread(controlFlow, "backend", 222);
        assertTrue(yOf(controlFlow.getTimeGraphViewer().getTimeGraphControl(), row) >= 0);
        assertTrue(BaseDataProviderTimeGraphView.getTrace(row).getPath().contains("/db/"));
        assertEquals(0, ViewUpdater.selectedTimes(trace)[0] - LOOKUP_START, 1e6);
        assertTrue(windowRange().contains(TmfTimestamp.fromNanos(LOOKUP_START)));

        menuAction(lookup, WHOLE_SPAN, "Show in Resources").run();
        AbstractTimeGraphView resources = (AbstractTimeGraphView) page.findView(SpanMenu.RESOURCES_VIEW);
        until("the thread's CPU is selected", () -> selectedRow(resources).startsWith("CPU"));
        assertTrue(windowRange().contains(TmfTimestamp.fromNanos(LOOKUP_START)));

        // When a menu item moves the focus, no graph hears of it, and so both have their keys bound.
        for (AbstractTimeGraphView view : List.of(timeline(), resources)) {
            view.getTimeGraphViewer().getTimeGraphControl().setEnabled(false);
            view.setFocus();
            view.getTimeGraphViewer().getTimeGraphControl().setEnabled(true);
        }
        IContextService contexts = window.getService(IContextService.class);
        assertTrue(contexts.getActiveContextIds().contains(TIME_GRAPH_KEYS));
        RequestsTableView table = view(RequestsTableView.ID);
        widgets(table.getParentComposite(), Text.class).get(0).notifyListeners(SWT.FocusIn, new Event());
        expect(false, () -> contexts.getActiveContextIds().contains(TIME_GRAPH_KEYS));
    }

    @Test
    void theMenuCopiesTheTraceId() throws IOException {
        open("mutex");
        menuAction(span(2), WHOLE_SPAN, "Copy Trace Id").run();
        Clipboard clipboard = new Clipboard(Display.getCurrent());
        assertEquals("dd904e245c39ffa20dac263c6cb024dd", clipboard.getContents(TextTransfer.getInstance()));
        clipboard.dispose();
    }
}
