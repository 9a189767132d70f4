package org.spanwake.core.providers;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.eclipse.tracecompass.tmf.core.dataprovider.DataProviderParameterUtils;
import org.eclipse.tracecompass.tmf.core.dataprovider.IDataProviderDescriptor;
import org.eclipse.tracecompass.tmf.core.model.OutputElementStyle;
import org.eclipse.tracecompass.tmf.core.model.OutputStyleModel;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphArrow;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphRowModel;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphState;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphArrow;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphEntryModel;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphRowModel;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphState;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.text.Words;

/**
 * Provides the time graph of the Request Timeline: a tree of spans for each request in a time range, coloured by cause,
 * with arrows to the requests that block them.
 */
public final class RequestTimelineDataProvider extends PathDataProvider {
    public static final String ID = "org.spanwake.core.timeline";
    /** With more requests than this in range, the slowest are shown. */
    public static final int MAX_REQUESTS = 300;

    private static final int MAX_SPANS = 5000;
    /** An arrow is drawn only for a wait that is at least this many pixels wide. */
    private static final int ARROW_PIXELS = 4;

    /** Creates the provider; registered in plugin.xml. */
    public static final class Factory extends ProviderFactory {
        public Factory() {
            super(
                    new Descriptor(
                            ID,
                            "Request Timeline",
                            "Each request's spans, by the state of their critical paths",
                            IDataProviderDescriptor.ProviderType.TIME_GRAPH),
                    RequestTimelineDataProvider::new);
        }
    }

    public RequestTimelineDataProvider(ITmfTrace trace) {
        super(trace, ID, "To the blocking request");
    }

    @Override
    OutputStyleModel styles() {
        Map<String, OutputElementStyle> styles =
                new LinkedHashMap<>(super.styles().getStyles());
        styles.putAll(new TreeMap<>(CallRows.styles()));
        return new OutputStyleModel(styles);
    }

    private static Optional<CallRows> callRows(Requests requests) {
        return Optional.ofNullable(requests.calls().result()).map(details -> new CallRows(requests, details));
    }

    private static int[] candidates(Requests requests, Query query) {
        return query.parameters().containsKey(Query.ONLY)
                ? Sorted.by(
                        query.spans(Query.ONLY, requests),
                        request -> -requests.spans().duration(request))
                : requests.between(query.from(), query.to());
    }

    /** The spans that have rows, each after its parent. */
    private static List<Integer> shown(Requests requests, Query query, int[] candidates) {
        int[] roots = IntStream.concat(
                        IntStream.of(query.spans(Query.SELECTED, requests)).map(requests.tree()::root),
                        IntStream.of(candidates).limit(MAX_REQUESTS))
                .distinct()
                .toArray();
        List<Integer> shown = new ArrayList<>();
        IntStream.of(Sorted.by(roots, requests.spans()::start)).forEach(shown::add);
        for (int i = 0; i < shown.size() && shown.size() < MAX_SPANS; i++) {
            requests.tree().children(shown.get(i)).limit(MAX_SPANS).forEach(shown::add);
        }
        return shown;
    }

    @Override
    List<TimeGraphEntryModel> entries(Requests requests, Query query) {
        Spans spans = requests.spans();
        int[] candidates = candidates(requests, query);
        String title = (candidates.length > MAX_REQUESTS ? "Slowest " + MAX_REQUESTS + " of " : "")
                + Words.count(candidates.length, "request")
                + (query.parameters().containsKey(Query.ONLY) ? " picked" : " in view");
        List<TimeGraphEntryModel> entries = new ArrayList<>(List.of(root(requests, title)));
        Set<Integer> withCalls =
                IntStream.of(query.spans(Query.CALLS, requests)).boxed().collect(Collectors.toSet());
        for (int span : shown(requests, query, candidates)) {
            int parent = requests.tree().parent(span);
            String quality = parent == Spans.NONE ? requests.request(span).quality() : "";
            boolean sameService = parent != Spans.NONE && spans.service(parent).equals(spans.service(span));
            entries.add(new TimeGraphEntryModel(
                    span,
                    parent == Spans.NONE ? ROOT : parent,
                    List.of(
                            (sameService ? Words.printable(spans.operation(span)) : requests.label(span))
                                    + (quality.isEmpty() ? "" : " [" + quality + "]"),
                            Words.duration(spans.duration(span)),
                            parent == Spans.NONE ? requests.shortId(span) : ""),
                    spans.start(span),
                    spans.end(span)));
            if (withCalls.contains(span)) {
                callRows(requests).ifPresent(calls -> entries.addAll(calls.entries(span)));
            }
        }
        return entries;
    }

    @Override
    List<ITimeGraphRowModel> rows(Requests requests, Query query) {
        PathCursor cursor = new PathCursor(requests.graph());
        List<ITimeGraphRowModel> rows = new ArrayList<>();
        for (int span : query.spans(DataProviderParameterUtils.REQUESTED_ITEMS_KEY, requests)) {
            List<ITimeGraphState> states = new ArrayList<>();
            for (Bars.Bar bar : Bars.of(cursor, span, query, false)) {
                String label = bar.owner() == Spans.NONE
                        ? null
                        : "behind " + requests.request(bar.owner()).operation();
                states.add(new TimeGraphState(
                        bar.start(),
                        bar.end() - bar.start(),
                        label,
                        bar.palette().style()));
            }
            rows.add(new TimeGraphRowModel(span, states));
        }
        callRows(requests)
                .ifPresent(calls -> query.items().stream()
                        .filter(entry -> CallRows.spanOf(requests, entry) != Spans.NONE)
                        .forEach(entry -> rows.add(calls.row(entry, query))));
        return rows;
    }

    /**
     * Draws an arrow to the blocking span where a wait behind it begins. The arrow starts only on the innermost span of
     * the waiting thread.
     */
    @Override
    List<ITimeGraphArrow> arrows(Requests requests, Query query) {
        PathCursor cursor = new PathCursor(requests.graph());
        Set<Integer> shown = new LinkedHashSet<>(shown(requests, query, candidates(requests, query)));
        List<ITimeGraphArrow> arrows = new ArrayList<>();
        for (int span : shown) {
            Lane lane = requests.graph().laneOf(span);
            if (lane == null || requests.spans().duration(span) < ARROW_PIXELS * query.step()) {
                continue;
            }
            int previous = Spans.NONE;
            for (Bars.Bar bar : Bars.of(cursor, span, query, false)) {
                if (bar.end() - bar.start() >= ARROW_PIXELS * query.step()) {
                    if (bar.owner() != previous
                            && shown.contains(bar.owner())
                            && lane.owners().valueAt(bar.start()) == span) {
                        arrows.add(new TimeGraphArrow(span, bar.owner(), bar.start(), 0, Palette.ARROW));
                    }
                    previous = bar.owner();
                }
            }
        }
        return arrows;
    }

    @Override
    Map<String, String> tooltip(Requests requests, Query query, long entry) {
        if (CallRows.spanOf(requests, entry) != Spans.NONE) {
            return callRows(requests)
                    .map(calls -> calls.tooltip(entry, query.from()))
                    .orElse(Map.of());
        }
        return entry >= 0 && entry < requests.spans().size()
                ? Tooltips.of(requests, (int) entry, query.from())
                : Map.of();
    }
}
