package org.spanwake.core.tests;

import static org.eclipse.tracecompass.tmf.core.dataprovider.DataProviderParameterUtils.REQUESTED_ITEMS_KEY;
import static org.eclipse.tracecompass.tmf.core.dataprovider.DataProviderParameterUtils.REQUESTED_TIME_KEY;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphArrow;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphDataProvider;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphState;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphEntryModel;
import org.eclipse.tracecompass.tmf.core.model.tree.TmfTreeModel;
import org.eclipse.tracecompass.tmf.core.response.ITmfResponse;
import org.eclipse.tracecompass.tmf.core.response.TmfModelResponse;
import org.eclipse.tracecompass.tmf.core.signal.TmfTraceOpenedSignal;
import org.eclipse.tracecompass.tmf.core.trace.experiment.TmfExperiment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.spanwake.core.RequestAnalysisModule;
import org.spanwake.core.providers.CriticalPathDataProvider;
import org.spanwake.core.providers.RequestTimelineDataProvider;
import org.spanwake.engine.internal.source.folders.Folders;

/**
 * Drives the time graphs' providers as the trace server's client does: with no display, and with standard parameters.
 */
class TimeGraphProvidersTest {
    /** When B began and ended in the first round of the recording with a mutex, by the workload's own log. */
    private static final long B_START = 1798198059263626936L;

    private static final long B_END = B_START + 71_716_429;
    private static final List<Long> TIMES = LongStream.iterate(B_START, time -> time < B_END, time -> time + 100_000)
            .boxed()
            .toList();

    private TmfExperiment trace;

    private void open(String name) throws Exception {
        Path folder = Recordings.own(name);
        trace = Recordings.experiment(Folders.apartFromTraces(folder).traces());
        trace.traceOpened(new TmfTraceOpenedSignal(this, trace, null));
        RequestAnalysisModule module = RequestAnalysisModule.of(trace);
        module.schedule();
        assertTrue(module.waitForCompletion());
    }

    @AfterEach
    void close() {
        trace.dispose();
    }

    /** The ids of a tree's rows by their names, which end before a trace id. It asks until the tree is complete. */
    private static Map<String, Long> tree(
            ITimeGraphDataProvider<TimeGraphEntryModel> provider, Map<String, Object> parameters) {
        TmfModelResponse<TmfTreeModel<TimeGraphEntryModel>> response = provider.fetchTree(parameters, null);
        while (response.getStatus() == ITmfResponse.Status.RUNNING) {
            LockSupport.parkNanos(10_000_000);
            response = provider.fetchTree(parameters, null);
        }
        assertEquals(ITmfResponse.Status.COMPLETED, response.getStatus());
        Map<String, Long> ids = new LinkedHashMap<>();
        response.getModel().getEntries().forEach(row -> ids.putIfAbsent(row.getName(), row.getId()));
        return ids;
    }

    @Test
    void aThreadThatASpanLeavesAndReturnsToHasOneRow() throws Exception {
        open("incidents/market-pool");
        CriticalPathDataProvider path = new CriticalPathDataProvider(trace);
        Map<String, Object> slowest = Map.of(REQUESTED_TIME_KEY, List.of(0L, Long.MAX_VALUE));
        List<String> names = path.fetchTree(slowest, null).getModel().getEntries().stream()
                .map(TimeGraphEntryModel::getName)
                .toList();
        assertEquals(List.of("vert.x-eventloo (351)", "haproxy (247)", "mariadbd (238)"), names.subList(1, 4));
    }

    @Test
    void aRowOfTheTimelineSelectsTheCriticalPath() throws Exception {
        open("mutex");
        RequestTimelineDataProvider timeline = new RequestTimelineDataProvider(trace);
        Map<String, Long> requests = tree(timeline, Map.of(REQUESTED_TIME_KEY, List.of(B_START, B_END)));
        assertEquals(List.of("3 requests", "lab C", "lab A", "lab B"), List.copyOf(requests.keySet()));
        assertEquals(
                List.of(requests.get("lab C"), requests.get("lab C"), requests.get("lab A")), destinations(timeline));
        assertEquals(
                List.of("2 requests", "lab B", "lab C"),
                List.copyOf(tree(
                                timeline,
                                Map.of(REQUESTED_ITEMS_KEY, List.of(requests.get("lab B"), requests.get("lab C"))))
                        .keySet()));

        // JSON gives small numbers as integers.
        CriticalPathDataProvider path = new CriticalPathDataProvider(trace);
        Map<String, Long> ofA = tree(
                path, Map.of(REQUESTED_ITEMS_KEY, List.of(requests.get("lab A").intValue())));
        assertEquals(
                List.of("lab A", "worker-A (227)", "worker-C (226)"),
                List.copyOf(ofA.keySet()).subList(0, 3));
        Map<String, Long> ofSlowest = tree(path, Map.of(REQUESTED_TIME_KEY, List.of(B_START, B_END)));
        assertEquals("lab B", ofSlowest.keySet().iterator().next());
        assertEquals(
                Stream.of("worker-C (226)", "worker-A (227)", "worker-B (228)")
                        .map(ofSlowest::get)
                        .toList(),
                destinations(path));

        // The rows of an earlier tree still answer. A held the lock for about 20 ms of its own CPU time.
        List<Long> ownThread = List.of(ofA.get("worker-A (227)"));
        List<ITimeGraphState> states = path.fetchRowModel(
                        Map.of(REQUESTED_TIME_KEY, TIMES, REQUESTED_ITEMS_KEY, ownThread), null)
                .getModel()
                .getRows()
                .get(0)
                .getStates();
        assertEquals(
                21e6,
                states.stream()
                        .filter(state -> state.getStyle() != null)
                        .mapToLong(ITimeGraphState::getDuration)
                        .sum(),
                1e6);
        Map<String, String> tooltip = path.fetchTooltip(
                        Map.of(REQUESTED_TIME_KEY, List.of(B_START + 40_000_000), REQUESTED_ITEMS_KEY, ownThread), null)
                .getModel();
        assertEquals("62fb8e72958bb8397de77de9675b8109", tooltip.get("Trace id"));
    }

    private static List<Long> destinations(ITimeGraphDataProvider<TimeGraphEntryModel> provider) {
        return provider.fetchArrows(Map.of(REQUESTED_TIME_KEY, TIMES), null).getModel().stream()
                .map(ITimeGraphArrow::getDestinationId)
                .toList();
    }

    @Test
    void itemsThatAreNoRowsGiveNothing() throws Exception {
        open("mutex");
        Map<String, Object> parameters =
                Map.of(REQUESTED_TIME_KEY, TIMES, REQUESTED_ITEMS_KEY, List.of(-1L, 1L << 30, Long.MAX_VALUE));
        for (ITimeGraphDataProvider<TimeGraphEntryModel> provider :
                List.of(new RequestTimelineDataProvider(trace), new CriticalPathDataProvider(trace))) {
            assertEquals(1, tree(provider, parameters).size());
            provider.fetchRowModel(parameters, null)
                    .getModel()
                    .getRows()
                    .forEach(row -> assertEquals(List.of(), row.getStates()));
            assertEquals(List.of(), provider.fetchArrows(parameters, null).getModel());
            assertEquals(Map.of(), provider.fetchTooltip(parameters, null).getModel());
        }
    }

    @Test
    void askingForTheRowOfASpansCallsReadsThem() throws Exception {
        open("syscalls");
        long span = RequestAnalysisModule.of(trace).result().tree().inOrder().toArray()[1];
        Map<String, Long> rows = tree(
                new RequestTimelineDataProvider(trace),
                Map.of(REQUESTED_ITEMS_KEY, List.of(span, (1L << 41) + 512 * span)));
        assertTrue(rows.keySet().containsAll(List.of("9 system calls", "getpid", "openat")), rows.toString());
    }
}
