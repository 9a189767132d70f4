package org.spanwake.core.providers;

import java.util.List;
import java.util.Map;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.tracecompass.tmf.core.model.CommonStatusMessage;
import org.eclipse.tracecompass.tmf.core.model.IOutputStyleProvider;
import org.eclipse.tracecompass.tmf.core.model.OutputStyleModel;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphArrow;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphDataProvider;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphRowModel;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphEntryModel;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphModel;
import org.eclipse.tracecompass.tmf.core.model.tree.TmfTreeModel;
import org.eclipse.tracecompass.tmf.core.response.ITmfResponse;
import org.eclipse.tracecompass.tmf.core.response.TmfModelResponse;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.Requests;

/**
 * The base of the time graph providers that draw critical paths. While the analysis has no result, the status message
 * of each response says why.
 */
abstract class PathDataProvider implements ITimeGraphDataProvider<TimeGraphEntryModel>, IOutputStyleProvider {
    /** The id of the top entry. Subclasses assign all other ids. */
    static final long ROOT = 1L << 40;

    private final ITmfTrace trace;
    private final String id;
    private final String arrowTitle;

    PathDataProvider(ITmfTrace trace, String id, String arrowTitle) {
        this.trace = trace;
        this.id = id;
        this.arrowTitle = arrowTitle;
    }

    abstract List<TimeGraphEntryModel> entries(Requests requests, Query query);

    abstract List<ITimeGraphRowModel> rows(Requests requests, Query query);

    abstract List<ITimeGraphArrow> arrows(Requests requests, Query query);

    abstract Map<String, String> tooltip(Requests requests, Query query, long entry);

    /** The top entry, which spans the whole recording so that the view can be zoomed out as far as the others. */
    TimeGraphEntryModel root(Requests requests, String... labels) {
        long start = Math.min(requests.start(), trace.getStartTime().toNanos());
        long end = Math.max(requests.end(), trace.getEndTime().toNanos());
        return new TimeGraphEntryModel(ROOT, -1, List.of(labels), start > 0 ? start : requests.start(), end, false);
    }

    OutputStyleModel styles() {
        return Palette.model(arrowTitle, this instanceof CriticalPathDataProvider);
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
                requests -> new TmfTreeModel<>(List.of(), entries(requests, Query.of(parameters))),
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

    @Override
    public TmfModelResponse<List<ITimeGraphArrow>> fetchArrows(
            Map<String, Object> parameters, @Nullable IProgressMonitor monitor) {
        return Availability.of(trace).answer(requests -> arrows(requests, Query.of(parameters)), List::of);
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
