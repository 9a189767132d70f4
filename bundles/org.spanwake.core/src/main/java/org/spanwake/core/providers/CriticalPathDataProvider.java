package org.spanwake.core.providers;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.eclipse.tracecompass.tmf.core.dataprovider.IDataProviderDescriptor;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphArrow;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphState;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphArrow;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphEntryModel;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.Requests;
import org.spanwake.core.WaitBefore;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.text.Words;

/**
 * Provides the time graph of one span's critical path: that of the first requested item, or else of the slowest request
 * in the requested times. It has a row for each thread on the path, with an arrow where the path changes thread. Below
 * them is a row for each other request whose path shares part of this one (a "sharer").
 */
public final class CriticalPathDataProvider extends PathDataProvider {
    public static final String ID = "org.spanwake.core.criticalpath";
    public static final List<String> COLUMNS = List.of("Thread", "Time");

    /** A row's id holds its span and its number, threads before sharers, so that later calls need only the id. */
    private static final long FIRST_ID = ROOT << 1;

    private static final int ROWS_PER_SPAN = 1 << 20;
    private static final long SHARERS_GROUP = ROOT - 1;
    private static final int MAX_SHARERS = 20;
    private static final int NAMED_SHARERS = 5;

    /** Creates the provider; registered in plugin.xml. */
    public static final class Factory extends ProviderFactory {
        public Factory() {
            super(
                    new Descriptor(
                            ID,
                            "Request Critical Path",
                            "The threads on one request's critical path",
                            IDataProviderDescriptor.ProviderType.TIME_GRAPH),
                    CriticalPathDataProvider::new);
        }
    }

    /** The path that was last asked for. A zoom asks for the same one again. */
    private volatile @Nullable ThreadPath lastPath;

    public CriticalPathDataProvider(ITmfTrace trace) {
        super(trace, ID, "Hop to another thread");
    }

    private ThreadPath path(Requests requests, int span) {
        ThreadPath path = lastPath;
        if (path == null || path.requests() != requests || path.span() != span) {
            path = ThreadPath.of(requests, span);
            lastPath = path;
        }
        return path;
    }

    /** The path that a row belongs to, or null if the id is not that of a row with states. */
    private @Nullable ThreadPath pathOfRow(Requests requests, long id) {
        long span = (id - FIRST_ID) / ROWS_PER_SPAN;
        return id < FIRST_ID || span >= requests.spans().size() ? null : path(requests, (int) span);
    }

    private static long rowId(ThreadPath path, int number) {
        return FIRST_ID + (long) path.span() * ROWS_PER_SPAN + number;
    }

    private static int rowNumber(long id) {
        return (int) ((id - FIRST_ID) % ROWS_PER_SPAN);
    }

    /** The span whose path a row draws: a sharer's root, or the path's own span. */
    private static int spanOfRow(ThreadPath path, long id) {
        int sharer = rowNumber(id) - path.threads().size();
        return sharer >= 0 && sharer < path.sharers().size()
                ? path.sharers().get(sharer).getKey()
                : path.span();
    }

    @Override
    List<String> headers(Requests requests) {
        return COLUMNS;
    }

    @Override
    List<TimeGraphEntryModel> entries(Requests requests, Query query) {
        int[] spans = query.hasItems() ? query.spans(requests) : requests.between(query.from(), query.to());
        if (spans.length == 0) {
            return List.of(root(requests, "No request is selected"));
        }
        int span = spans[0];
        ThreadPath path = path(requests, span);
        long start = WaitBefore.of(requests, span).start();
        long end = requests.spans().end(span);
        String title = requests.label(span) + (path.threads().isEmpty() ? " (no known thread)" : "");
        List<TimeGraphEntryModel> entries = new ArrayList<>(
                List.of(root(requests, title, Words.duration(requests.spans().duration(span)))));
        int number = 0;
        for (Map.Entry<Lane, Long> thread : path.threads()) {
            List<String> labels = List.of(requests.label(thread.getKey()), Words.duration(thread.getValue()));
            entries.add(new SpanRow("Thread", span, rowId(path, number++), ROOT, labels, start, end));
        }
        if (!path.sharers().isEmpty()) {
            String group = "Shared with " + Words.count(path.sharers().size(), "request");
            entries.add(new TimeGraphEntryModel(SHARERS_GROUP, ROOT, List.of(group), start, end, false));
        }
        for (Map.Entry<Integer, Long> sharer : Iterables.limit(path.sharers(), MAX_SHARERS)) {
            List<String> labels = List.of(requests.labelWithId(sharer.getKey()), Words.duration(sharer.getValue()));
            entries.add(
                    new SpanRow("Request", sharer.getKey(), rowId(path, number++), SHARERS_GROUP, labels, start, end));
        }
        return entries;
    }

    @Override
    LongFunction<List<ITimeGraphState>> states(Requests requests, Query query) {
        Bars bars = new Bars(requests, query);
        Map<Integer, List<Bars.Bar>> barsBySpan = new HashMap<>();
        return id -> {
            ThreadPath path = pathOfRow(requests, id);
            if (path == null) {
                return List.of();
            } else if (rowNumber(id) < path.threads().size()) {
                Lane thread = path.threads().get(rowNumber(id)).getKey();
                return barsBySpan.computeIfAbsent(path.span(), bars::byThread).stream()
                        .filter(bar -> bar.lane() == thread)
                        .map(bars::toState)
                        .toList();
            }
            return bars.shared(spanOfRow(path, id), path.stays()).stream()
                    .map(bars::toState)
                    .toList();
        };
    }

    @Override
    List<ITimeGraphArrow> arrows(Requests requests, Query query, List<Long> rows) {
        ThreadPath path = pathOfRow(
                requests, rows.stream().filter(id -> id >= FIRST_ID).findFirst().orElse(ROOT));
        if (path == null) {
            return List.of();
        }
        Map<Lane, Long> ids = new HashMap<>();
        path.threads().forEach(thread -> ids.put(thread.getKey(), rowId(path, ids.size())));
        List<ITimeGraphArrow> arrows = new ArrayList<>();
        Long previous = null;
        for (Bars.Bar bar : new Bars(requests, query).byThread(path.span())) {
            Long row = ids.get(bar.lane());
            if (previous != null && row != null && !previous.equals(row)) {
                arrows.add(new TimeGraphArrow(previous, row, bar.start(), 0, Palette.ARROW));
            }
            previous = row;
        }
        return arrows;
    }

    @Override
    Map<String, String> tooltip(Requests requests, Query query, long entry) {
        ThreadPath path = pathOfRow(requests, entry);
        if (path == null) {
            return Map.of();
        }
        int span = spanOfRow(path, entry);
        Map<String, String> lines = Tooltips.of(requests, span, query.from());
        Set<Integer> others = ThreadPath.sharersAt(requests, span, query.from());
        if (!others.isEmpty()) {
            String named = others.stream()
                    .limit(NAMED_SHARERS)
                    .map(requests::labelWithId)
                    .collect(Collectors.joining(", "));
            lines.put(
                    "Shared with",
                    named + (others.size() > NAMED_SHARERS ? " and " + (others.size() - NAMED_SHARERS) + " more" : ""));
        }
        return lines;
    }
}
