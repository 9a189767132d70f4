package org.spanwake.core.providers;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.tracecompass.tmf.core.dataprovider.IDataProviderDescriptor;
import org.eclipse.tracecompass.tmf.core.model.OutputElementStyle;
import org.eclipse.tracecompass.tmf.core.model.OutputStyleModel;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphArrow;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphState;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphArrow;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphEntryModel;
import org.eclipse.tracecompass.tmf.core.model.tree.TmfTreeModel;
import org.eclipse.tracecompass.tmf.core.response.ITmfResponse;
import org.eclipse.tracecompass.tmf.core.response.TmfModelResponse;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.CallsJob;
import org.spanwake.core.Requests;
import org.spanwake.core.WaitBefore;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.text.Words;

/**
 * Provides the time graph of the Request Timeline: a tree of spans for each request, coloured by cause, with arrows to
 * the requests that block them. The tree has the requests of the requested items in their order, or else those in the
 * requested times.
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
                            "Each request's spans, coloured by the cause of each delay",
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

    /** The titles of the columns. There is one for the host if there are several hosts. */
    public static List<String> columns(Requests requests) {
        return requests.graph().hosts().size() > 1
                ? List.of("Request", "Duration", "Host", "Trace")
                : List.of("Request", "Duration", "Trace");
    }

    @Override
    List<String> headers(Requests requests) {
        return columns(requests);
    }

    private static Set<Integer> spansWithCalls(Requests requests, Query query) {
        return query.items().stream()
                .map(item -> CallRows.spanOf(requests, item))
                .filter(span -> span != Spans.NONE)
                .collect(Collectors.toSet());
    }

    /** Starts reading the system calls if the client asks for their rows, and tells it to ask again meanwhile. */
    @Override
    public TmfModelResponse<TmfTreeModel<TimeGraphEntryModel>> fetchTree(
            Map<String, Object> parameters, @Nullable IProgressMonitor monitor) {
        Requests requests = Availability.of(trace).requests();
        if (requests == null
                || requests.calls().result() != null
                || spansWithCalls(requests, Query.of(parameters)).isEmpty()) {
            return super.fetchTree(parameters, monitor);
        }
        CallsJob calls = requests.calls();
        if (calls.message().isEmpty()) {
            calls.start(trace, () -> {});
        }
        boolean failed = !calls.isRunning() && calls.result() == null;
        return new TmfModelResponse<>(
                super.fetchTree(parameters, monitor).getModel(),
                failed ? ITmfResponse.Status.FAILED : ITmfResponse.Status.RUNNING,
                calls.message());
    }

    @Override
    List<TimeGraphEntryModel> entries(Requests requests, Query query) {
        int[] roots = query.hasItems()
                ? IntStream.of(query.spans(requests))
                        .map(requests.tree()::root)
                        .distinct()
                        .toArray()
                : Sorted.by(
                        IntStream.of(requests.inSight(query.from(), query.to()))
                                .limit(MAX_REQUESTS)
                                .toArray(),
                        requests.spans()::start);
        List<Integer> shown = new ArrayList<>(IntStream.of(roots).boxed().toList());
        for (int i = 0; i < shown.size() && shown.size() < MAX_SPANS; i++) {
            requests.tree().children(shown.get(i)).limit(MAX_SPANS).forEach(shown::add);
        }
        List<TimeGraphEntryModel> entries =
                new ArrayList<>(List.of(root(requests, Words.count(roots.length, "request"))));
        Set<Integer> withCalls = spansWithCalls(requests, query);
        for (int span : shown) {
            entries.add(entry(requests, span));
            if (withCalls.contains(span)) {
                callRows(requests).ifPresent(calls -> entries.addAll(calls.entries(span)));
            }
        }
        return entries;
    }

    private static SpanRow entry(Requests requests, int span) {
        Spans spans = requests.spans();
        int parent = requests.tree().parent(span);
        boolean isRoot = parent == Spans.NONE;
        String quality = isRoot ? requests.request(span).quality() : "";
        boolean sameService = !isRoot && spans.service(parent).equals(spans.service(span));
        List<String> labels = new ArrayList<>();
        labels.add((sameService ? Words.printable(spans.operation(span)) : requests.label(span))
                + (quality.isEmpty() ? "" : " [" + quality + "]"));
        labels.add(Words.duration(spans.duration(span)));
        List<Host> hosts = requests.graph().hosts();
        if (hosts.size() > 1) {
            labels.add(Words.printable(hosts.get(spans.host(span)).name()));
        }
        labels.add(isRoot ? requests.shortId(span) : "");
        return new SpanRow(
                isRoot ? "Request" : "Span",
                span,
                span,
                isRoot ? ROOT : parent,
                labels,
                WaitBefore.of(requests, span).start(),
                spans.end(span));
    }

    private static boolean isSpan(Requests requests, long entry) {
        return entry >= 0 && entry < requests.spans().size();
    }

    @Override
    LongFunction<List<ITimeGraphState>> states(Requests requests, Query query) {
        Bars bars = new Bars(requests, query);
        return entry -> {
            if (isSpan(requests, entry)) {
                return bars.byCause((int) entry).stream().map(bars::toState).toList();
            }
            return callRows(requests)
                    .filter(calls -> CallRows.spanOf(requests, entry) != Spans.NONE)
                    .map(calls -> calls.states(entry, query))
                    .orElse(List.of());
        };
    }

    /**
     * Draws an arrow to the blocking span where a wait behind it begins. The arrow starts only on the innermost span of
     * the waiting thread, or on the span that has yet to start.
     */
    @Override
    List<ITimeGraphArrow> arrows(Requests requests, Query query, List<Long> rows) {
        Bars bars = new Bars(requests, query);
        Set<Integer> shown = rows.stream()
                .filter(row -> isSpan(requests, row))
                .map(Long::intValue)
                .collect(Collectors.toCollection(LinkedHashSet::new));
        long shortest = ARROW_PIXELS * query.step();
        List<ITimeGraphArrow> arrows = new ArrayList<>();
        for (int span : shown) {
            Lane lane = requests.graph().laneOf(span);
            if (lane == null
                    || requests.spans().end(span)
                                    - WaitBefore.of(requests, span).start()
                            < shortest) {
                continue;
            }
            int previous = Spans.NONE;
            for (Bars.Bar bar : bars.byCause(span)) {
                if (bar.end() - bar.start() >= shortest) {
                    if (bar.owner() != previous
                            && shown.contains(bar.owner())
                            && (bar.palette() == Palette.BEFORE_SPAN || lane.ownerAt(bar.start()) == span)) {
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
        return isSpan(requests, entry) ? Tooltips.of(requests, (int) entry, query.from()) : Map.of();
    }
}
