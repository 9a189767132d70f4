package org.spanwake.core.providers;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.tracecompass.tmf.core.model.CommonStatusMessage;
import org.eclipse.tracecompass.tmf.core.model.IOutputStyleProvider;
import org.eclipse.tracecompass.tmf.core.model.OutputStyleModel;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphArrow;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphDataProvider;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphRowModel;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphState;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphEntryModel;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphModel;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphRowModel;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphState;
import org.eclipse.tracecompass.tmf.core.model.tree.TmfTreeModel;
import org.eclipse.tracecompass.tmf.core.response.ITmfResponse;
import org.eclipse.tracecompass.tmf.core.response.TmfModelResponse;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.Requests;

/**
 * The base of the time graph providers that draw critical paths. They take only Trace Compass's standard parameters:
 * the requested items of a tree are spans, and those of any other call are rows of a tree. While the analysis has no
 * result, the status message of each response says why.
 */
abstract class PathDataProvider implements ITimeGraphDataProvider<TimeGraphEntryModel>, IOutputStyleProvider {
    /** The id of the top entry. Subclasses assign all other ids. */
    static final long ROOT = 1L << 40;

    final ITmfTrace trace;
    private final String id;
    private final String arrowTitle;
    /** The rows of the last tree, for clients that name no rows when they ask for arrows, as the stock ones do. */
    private volatile List<Long> lastRows = List.of();

    PathDataProvider(ITmfTrace trace, String id, String arrowTitle) {
        this.trace = trace;
        this.id = id;
        this.arrowTitle = arrowTitle;
    }

    abstract List<String> headers(Requests requests);

    abstract List<TimeGraphEntryModel> entries(Requests requests, Query query);

    /** Gives the states of a row in order of time. They may have gaps. */
    abstract LongFunction<List<ITimeGraphState>> states(Requests requests, Query query);

    abstract List<ITimeGraphArrow> arrows(Requests requests, Query query, List<Long> rows);

    abstract Map<String, String> tooltip(Requests requests, Query query, long entry);

    /** The top entry, which spans the whole recording so that the view can be zoomed out as far as the others. */
    TimeGraphEntryModel root(Requests requests, String... labels) {
        long start = Math.min(requests.start(), trace.getStartTime().toNanos());
        long end = Math.max(requests.end(), trace.getEndTime().toNanos());
        return new TimeGraphEntryModel(ROOT, -1, List.of(labels), start > 0 ? start : requests.start(), end, false);
    }

    OutputStyleModel styles() {
        return Palette.model(arrowTitle);
    }

    @Override
    public String getId() {
        return id;
    }

    @Override
    public TmfModelResponse<TmfTreeModel<TimeGraphEntryModel>> fetchTree(
            Map<String, Object> parameters, @Nullable IProgressMonitor monitor) {
        Availability availability = Availability.of(trace);
        long start = trace.getStartTime().toNanos();
        long end = Math.max(start, trace.getEndTime().toNanos());
        return availability.answer(
                requests -> {
                    List<TimeGraphEntryModel> entries = entries(requests, Query.of(parameters));
                    lastRows = entries.stream().map(TimeGraphEntryModel::getId).toList();
                    return new TmfTreeModel<>(headers(requests), entries);
                },
                () -> new TmfTreeModel<>(
                        List.of(), List.of(new TimeGraphEntryModel(ROOT, -1, trace.getName(), start, end, false))));
    }

    @Override
    public TmfModelResponse<TimeGraphModel> fetchRowModel(
            Map<String, Object> parameters, @Nullable IProgressMonitor monitor) {
        return Availability.of(trace)
                .answer(
                        requests -> new TimeGraphModel(rows(requests, Query.of(parameters))),
                        () -> new TimeGraphModel(List.of()));
    }

    private List<ITimeGraphRowModel> rows(Requests requests, Query query) {
        LongFunction<List<ITimeGraphState>> states = states(requests, query);
        return query.items().stream()
                .<ITimeGraphRowModel>map(row -> new TimeGraphRowModel(row, withBlankGaps(states.apply(row))))
                .toList();
    }

    /** Fills the gaps between states with blank ones. Trace Compass draws a gap that is left open as a box. */
    private static List<ITimeGraphState> withBlankGaps(List<ITimeGraphState> states) {
        List<ITimeGraphState> filled = new ArrayList<>();
        long reached = Long.MAX_VALUE;
        for (ITimeGraphState state : states) {
            if (reached < state.getStartTime()) {
                filled.add(new TimeGraphState(reached, state.getStartTime() - reached, Integer.MIN_VALUE));
            }
            filled.add(state);
            reached = state.getStartTime() + state.getDuration();
        }
        return filled;
    }

    @Override
    public TmfModelResponse<List<ITimeGraphArrow>> fetchArrows(
            Map<String, Object> parameters, @Nullable IProgressMonitor monitor) {
        Query query = Query.of(parameters);
        List<Long> rows = query.hasItems() ? query.items() : lastRows;
        return Availability.of(trace).answer(requests -> arrows(requests, query, rows), List::of);
    }

    @Override
    public TmfModelResponse<Map<String, String>> fetchTooltip(
            Map<String, Object> parameters, @Nullable IProgressMonitor monitor) {
        Query query = Query.of(parameters);
        return Availability.of(trace)
                .answer(
                        requests -> query.items().isEmpty()
                                ? Map.of()
                                : tooltip(requests, query, query.items().get(0)),
                        Map::of);
    }

    @Override
    public TmfModelResponse<OutputStyleModel> fetchStyle(
            Map<String, Object> parameters, @Nullable IProgressMonitor monitor) {
        return new TmfModelResponse<>(styles(), ITmfResponse.Status.COMPLETED, CommonStatusMessage.COMPLETED);
    }
}
