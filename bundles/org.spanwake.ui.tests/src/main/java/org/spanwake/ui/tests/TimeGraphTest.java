package org.spanwake.ui.tests;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.jface.action.ActionContributionItem;
import org.eclipse.jface.action.IAction;
import org.eclipse.jface.action.MenuManager;
import org.eclipse.swt.SWT;
import org.eclipse.swt.dnd.Clipboard;
import org.eclipse.swt.dnd.TextTransfer;
import org.eclipse.swt.widgets.Display;
import org.eclipse.swt.widgets.Event;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.eclipse.tracecompass.tmf.ui.views.timegraph.AbstractTimeGraphView;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.ITimeGraphPresentationProvider;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.StateItem;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.TimeGraphViewer;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.ITimeEvent;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.ITimeGraphEntry;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.TimeGraphEntry;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.widgets.Utils;
import org.junit.jupiter.api.Test;
import org.spanwake.core.Ctf2Trace;
import org.spanwake.ui.RequestsPerspective;
import org.spanwake.ui.views.CriticalPathView;
import org.spanwake.ui.views.RequestSelection;
import org.spanwake.ui.views.SpanMenu;

class TimeGraphTest extends Bench {
    private void openFirstRound() throws IOException {
        open("mutex");
        RequestSelection.select(requests, span(2));
        RequestSelection.zoom(trace, requests.start(), requests.spans().end(span(2)));
        expect(List.of("3 requests in view", "lab C", "lab A", "lab B"), () -> names(timeline()));
        settle();
    }

    private void runAction(int span, long time, String text) {
        MenuManager menu = new MenuManager();
        new SpanMenu(page, trace, requests, span, time).fill(menu);
        Stream.of(menu.getItems())
                .filter(item -> item instanceof ActionContributionItem action
                        && action.getAction().getText().equals(text))
                .map(item -> ((ActionContributionItem) item).getAction())
                .filter(IAction::isEnabled)
                .findFirst()
                .orElseThrow()
                .run();
    }

    private long into(int span, long millis) {
        return requests.spans().start(span) + millis * 1_000_000;
    }

    @Test
    void opensInThePerspectiveZoomedToAllRequestsBesideTheStockViews() throws IOException {
        open("mutex");
        assertEquals(RequestsPerspective.ID, page.getPerspective().getId());
        expect(16, () -> timeline().rows().size());
        long length = windowRange().getEndTime().toNanos()
                - windowRange().getStartTime().toNanos();
        assertEquals(1.04 * (requests.end() - requests.start()), length, 1e6);
        AbstractTimeGraphView resources = view(SpanMenu.RESOURCES_VIEW);
        until("the stock view has rows", () -> resources.getTimeGraphViewer().getExpandedElementCount() > 3);
        expect(
                windowRange().getStartTime().toNanos(),
                () -> resources.getTimeGraphViewer().getTime0());
    }

    @Test
    void theTimelineHasFigureSixWithItsArrowsLegendAndTooltips() throws IOException {
        openFirstRound();
        expect(List.of("CPU"), () -> longBars(row(timeline(), span(0))));
        expect(List.of("LOCK behind C", "CPU"), () -> longBars(row(timeline(), span(1))));
        expect(List.of("LOCK behind C", "LOCK behind A", "CPU"), () -> longBars(row(timeline(), span(2))));
        expect(List.of("lab A > lab C", "lab B > lab C", "lab B > lab A"), () -> arrows(timeline()));
        ITimeGraphPresentationProvider looks = timeline().getTimeGraphViewer().getTimeGraphProvider();
        assertTrue(Stream.of(looks.getStateTable())
                .map(StateItem::getStateString)
                .toList()
                .containsAll(List.of("Own CPU", "Throttled", "Lock")));
        ITimeEvent blocked = Utils.findEvent(row(timeline(), span(2)), into(span(2), 10), 0);
        Map<String, String> tooltip = looks.getEventHoverToolTipInfo(blocked, into(span(2), 10));
        assertEquals(
                List.of(
                        "worker-C (tid 226)",
                        "lab",
                        "lab C, trace " + requests.spans().traceId(span(0))),
                Stream.of("Thread", "Host", "Blocking request")
                        .map(tooltip::get)
                        .toList());
    }

    @Test
    void theArrowKeysStepFromSegmentToSegment() throws IOException {
        openFirstRound();
        expect(3, () -> longBars(row(timeline(), span(2))).size());
        TimeGraphViewer viewer = timeline().getTimeGraphViewer();
        viewer.setSelectedTimeNotify(into(span(2), 10), false);
        ITimeEvent behindC = Utils.findEvent(row(timeline(), span(2)), into(span(2), 10), 0);
        for (int key : new int[] {SWT.ARROW_RIGHT, SWT.ARROW_LEFT}) {
            Event event = new Event();
            event.keyCode = key;
            viewer.getTimeGraphControl().notifyListeners(SWT.KeyDown, event);
            assertEquals(
                    behindC.getTime() + (key == SWT.ARROW_RIGHT ? behindC.getDuration() : 0),
                    viewer.getSelectionBegin());
        }
    }

    @Test
    void theCriticalPathVisitsThreeThreadsAndNamesWhoSharesThem() throws IOException {
        openFirstRound();
        CriticalPathView view = view(CriticalPathView.ID);
        expect(
                List.of(
                        "lab B",
                        "worker-B (228)",
                        "worker-C (226)",
                        "worker-A (227)",
                        "Shared with 2 requests",
                        requests.labelWithId(span(1)),
                        requests.labelWithId(span(0))),
                () -> names(view));
        expect(
                List.of(
                        "worker-B (228) > worker-C (226)",
                        "worker-C (226) > worker-A (227)",
                        "worker-A (227) > worker-B (228)"),
                () -> arrows(view));
        expect(List.of("RUNNING for C"), () -> longBars(view.rows().get(2)));
        Map<String, String> tooltip = view.getTimeGraphViewer()
                .getTimeGraphProvider()
                .getEventHoverToolTipInfo(bars(view.rows().get(2)).get(0), into(span(2), 10));
        assertEquals(requests.labelWithId(span(0)) + ", " + requests.labelWithId(span(1)), tooltip.get("Shared with"));
    }

    @Test
    void theMenuGoesToBlockersAndToTheDelayed() throws IOException {
        openFirstRound();
        runAction(span(2), into(span(2), 40), "Go to Blocking Request");
        assertEquals(span(1), RequestSelection.of(requests).span());
        expect(
                "lab A",
                () -> Optional.ofNullable(timeline().getTimeGraphViewer().getSelection())
                        .map(ITimeGraphEntry::getName)
                        .orElse(""));
        runAction(span(4), Long.MIN_VALUE, "Show Requests That This One Delayed");
        expect(List.of("2 requests picked", "lab A", "lab B"), () -> names(timeline()));
        assertArrayEquals(
                new int[] {span(4), span(5)}, RequestSelection.of(requests).picked());
        runAction(span(4), Long.MIN_VALUE, "Show All Requests");
        expect(true, () -> names(timeline()).contains("lab C"));
    }

    @Test
    void theMenuCopiesTheIdAndShowsTheThreadInControlFlow() throws IOException {
        openFirstRound();
        runAction(span(2), Long.MIN_VALUE, "Copy Trace Id");
        Clipboard clipboard = new Clipboard(Display.getCurrent());
        assertEquals(requests.spans().traceId(span(2)), clipboard.getContents(TextTransfer.getInstance()));
        clipboard.dispose();
        AbstractTimeGraphView controlFlow = view(SpanMenu.CONTROL_FLOW_VIEW);
        until(
                "Control Flow has the workers",
                () -> Stream.of(controlFlow.getTimeGraphViewer().getExpandedElements())
                        .anyMatch(row -> row.getName().equals("worker-C")));
        runAction(span(2), into(span(2), 10), "Show in Control Flow");
        expect(
                "worker-C",
                () -> Optional.ofNullable(controlFlow.getTimeGraphViewer().getSelection())
                        .map(ITimeGraphEntry::getName)
                        .orElse(""));
    }

    @Test
    void spansNestAndTheirLogsAreMarks() throws IOException {
        open("shop");
        int request = RequestSelection.of(requests).span();
        RequestSelection.reveal(trace, requests, request);
        settle();
        expect(
                List.of("reserve stock", "charge card"),
                () -> row(timeline(), request).getChildren().stream()
                        .map(TimeGraphEntry::getName)
                        .toList());
        expect(
                true,
                () -> timeline().getTimeGraphViewer().getMarkers().stream()
                        .anyMatch(mark -> mark.getEntry().getName().equals("reserve stock")));
        // Only rows in sight have states.
        TimeGraphEntry child = row(timeline(), request).getChildren().get(0);
        timeline().getTimeGraphViewer().selectAndReveal(child);
        timeline().restartZoomThread();
        expect(false, () -> bars(child).isEmpty());
        ITimeEvent bar = bars(child).get(0);
        assertTrue(timeline()
                .getTimeGraphViewer()
                .getTimeGraphProvider()
                .getEventHoverToolTipInfo(bar, bar.getTime())
                .containsValue("lock acquired"));
    }

    @Test
    void aCtf2RecordingOpensThroughOurTraceType() throws IOException {
        open("ctf2");
        assertEquals(
                List.of(Ctf2Trace.class, Ctf2Trace.class),
                TmfTraceManager.getTraceSet(trace).stream()
                        .map(Object::getClass)
                        .toList());
        RequestSelection.reveal(trace, requests, span(2));
        settle();
        expect(Set.of("LOCK behind C", "LOCK behind A", "CPU"), () -> Set.copyOf(longBars(row(timeline(), span(2)))));
    }
}
