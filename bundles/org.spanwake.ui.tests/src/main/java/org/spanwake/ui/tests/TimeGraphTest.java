package org.spanwake.ui.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.eclipse.tracecompass.tmf.ui.views.timegraph.AbstractTimeGraphView;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.ITimeGraphPresentationProvider;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.StateItem;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.ITimeEvent;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.TimeGraphEntry;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.widgets.Utils;
import org.junit.jupiter.api.Test;
import org.spanwake.core.Ctf2Trace;
import org.spanwake.ui.RequestsPerspective;
import org.spanwake.ui.views.CriticalPathView;
import org.spanwake.ui.views.DetailsView;
import org.spanwake.ui.views.Navigation;
import org.spanwake.ui.views.RequestSelection;
import org.spanwake.ui.views.SpanMenu;

class TimeGraphTest extends Bench {
    @Test
    void opensInThePerspectiveZoomedToTheSlowestRequestBesideTheStockViews() throws IOException {
        open("mutex");
        assertEquals(RequestsPerspective.ID, page.getPerspective().getId());
        // By the workload's own clock, the first B is the slowest, with 71.7 ms.
        assertEquals(span(2), RequestSelection.of(requests).span());
        expect("lab B", () -> selectedRow(timeline()));
        long length = windowRange().getEndTime().toNanos()
                - windowRange().getStartTime().toNanos();
        assertEquals(71.7e6 * 4 / 3, length, 1e6);
        showAll();
        expect(16, () -> timeline().rows().size());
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
        // Trace Compass 12 starts a tooltip with this word, or else with "Trace".
        assertEquals("Request", looks.getStateTypeName(row(timeline(), span(2))));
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
        expect(List.of("LOCK running for C"), () -> longBars(view.rows().get(2)));
        Map<String, String> tooltip = view.getTimeGraphViewer()
                .getTimeGraphProvider()
                .getEventHoverToolTipInfo(bars(view.rows().get(2)).get(0), into(span(2), 10));
        assertEquals(requests.labelWithId(span(0)) + ", " + requests.labelWithId(span(1)), tooltip.get("Shared with"));
    }

    @Test
    void theRowsOfThoseWhoShareAPathShowAllThatTheyShare() throws IOException {
        openFirstRound();
        menuAction(span(2), into(span(2), 10), "Go to Blocking Request").run();
        CriticalPathView view = view(CriticalPathView.ID);
        expect(
                List.of(
                        "lab C",
                        "worker-C (226)",
                        "Shared with 2 requests",
                        requests.labelWithId(span(1)),
                        requests.labelWithId(span(2))),
                () -> names(view));
        // By the workload's own clock, A and B began 39.4 and 29.9 ms before C ended, and soon asked for the lock.
        expect(
                List.of(39L, 29L),
                () -> view.rows().subList(3, 5).stream()
                        .map(row -> Math.round(bars(row).stream()
                                        .mapToLong(ITimeEvent::getDuration)
                                        .sum()
                                / 1e6))
                        .toList());
    }

    @Test
    void aDependencysWorkIsNotColouredAsOurOwnAndRowsNameTheirHosts() throws IOException {
        open("two-hosts");
        Navigation.reveal(trace, requests, firstSpan("redis"));
        CriticalPathView view = view(CriticalPathView.ID);
        settle();
        TimeGraphEntry redis = view.rows().stream()
                .filter(row -> row.getName().startsWith("redis-server"))
                .findFirst()
                .orElseThrow();
        expect(
                Set.of("DEPENDENCY"),
                () -> bars(redis).stream().map(Bench::style).collect(Collectors.toSet()));

        assertEquals(
                "Host", timeline().getTimeGraphViewer().getTree().getColumn(2).getText());
        assertEquals("web", timeline().label(row(timeline(), firstSpan("call backend")), 2));
        assertEquals("db", timeline().label(row(timeline(), firstSpan("lookup")), 2));
        open("mutex");
        expect(3, () -> timeline().getTimeGraphViewer().getTree().getColumnCount());
    }

    @Test
    void theWaitBeforeASpanIsDrawnWithTheRequestThatItWasBehind() throws IOException {
        open("saturated");
        int second = span(1);
        Navigation.reveal(trace, requests, second);
        settle();
        expect(
                List.of("BEFORE_SPAN behind GET /item", "CPU"),
                () -> longBars(row(timeline(), second)).stream()
                        .filter(bar -> !bar.equals("BEFORE_SPAN"))
                        .toList());
        // Its client sent it 20.0 ms before the span began, and the server has one thread.
        long arrival = bars(row(timeline(), second)).get(0).getTime();
        assertEquals(20.0e6, requests.spans().start(second) - arrival, 3e6);
        assertTrue(timeline().getTimeGraphViewer().getTimeGraphControl().getArrows().stream()
                .anyMatch(arrow -> arrow.getEntry() == row(timeline(), second)
                        && arrow.getDestinationEntry() == row(timeline(), span(0))));
        RequestSelection.select(requests, span(0));
        Navigation.zoom(trace, into(second, -9), into(second, -7));
        settle();
        assertEquals("BEFORE_SPAN", style(bars(row(timeline(), second)).get(0)));
        RequestSelection.select(requests, second);
        DetailsView details = view(DetailsView.ID);
        expect(true, () -> details.text().getText().contains("of it behind " + requests.labelWithId(span(0))));
        for (long time : new long[] {into(second, -8), RequestSelection.WHOLE_SPAN}) {
            RequestSelection.select(requests, second);
            menuAction(second, time, "Go to Blocking Request").run();
            assertEquals(span(0), RequestSelection.of(requests).span());
        }
        menuAction(span(0), RequestSelection.WHOLE_SPAN, "Show Requests That This One Delayed")
                .run();
        expect(
                true,
                () -> Stream.ofNullable(RequestSelection.of(requests).picked())
                        .flatMapToInt(IntStream::of)
                        .anyMatch(root -> root == second));
    }

    @Test
    void spansNestAndTheirLogsAreMarks() throws IOException {
        open("shop");
        int request = RequestSelection.of(requests).span();
        Navigation.reveal(trace, requests, request);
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
        Navigation.reveal(trace, requests, span(2));
        settle();
        expect(Set.of("LOCK behind C", "LOCK behind A", "CPU"), () -> Set.copyOf(longBars(row(timeline(), span(2)))));
    }
}
