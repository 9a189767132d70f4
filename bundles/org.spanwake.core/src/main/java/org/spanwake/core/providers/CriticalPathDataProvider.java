package org.spanwake.core.providers;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.eclipse.tracecompass.tmf.core.dataprovider.IDataProviderDescriptor;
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
import org.spanwake.engine.internal.text.Words;

/**
 * Provides the time graph of the selected span's critical path. It has a row for each thread on the path, with an arrow
 * where the path changes thread. Below them is a row for each other request whose path shares part of this one (a
 * "sharer").
 */
public final class CriticalPathDataProvider extends PathDataProvider {
    public static final String ID = "org.spanwake.core.criticalpath";
    /** The first entry id of the sharers, whose id is this plus their root span. Lower ids are lane indexes. */
    private static final long SHARERS = 1L << 36;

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

    /** An interval during which the path stays on one thread. */
    private record Stay(Lane lane, long start, long end) {}

    public CriticalPathDataProvider(ITmfTrace trace) {
        super(trace, ID, "Hop to another thread");
    }

    /** The root span of the sharer that an entry shows, or {@link Spans#NONE}. */
    public static int sharerOf(long entry) {
        return entry >= SHARERS && entry < SHARERS_GROUP ? (int) (entry - SHARERS) : Spans.NONE;
    }

    private static List<Stay> stays(Requests requests, int span) {
        List<Stay> stays = new ArrayList<>();
        for (PathCursor cursor = new PathCursor(requests.graph()).walk(span); cursor.next(); ) {
            if (!cursor.hasLane()) {
                continue;
            }
            Stay last = stays.isEmpty() ? null : stays.get(stays.size() - 1);
            boolean continuesLast = last != null && last.lane() == cursor.lane() && last.end() == cursor.start();
            long start = continuesLast ? stays.remove(stays.size() - 1).start() : cursor.start();
            stays.add(new Stay(cursor.lane(), start, cursor.end()));
        }
        return stays;
    }

    private static Map<Integer, Long> sharers(Requests requests, int span, List<Stay> stays) {
        Map<Integer, Long> shared = new TreeMap<>();
        stays.forEach(stay -> requests.reverseLinks()
                .requestsThrough(stay.lane(), stay.start(), stay.end())
                .forEach((r, nanos) -> shared.merge(r, nanos, Long::sum)));
        shared.keySet().removeIf(request -> requests.spans().sameTrace(request, span));
        return shared;
    }

    @Override
    List<TimeGraphEntryModel> entries(Requests requests, Query query) {
        int span = query.selected(requests);
        if (span == Spans.NONE) {
            return List.of(root(requests, "No request is selected"));
        }
        long start = requests.spans().start(span);
        long end = requests.spans().end(span);
        List<Stay> stays = stays(requests, span);
        String title = requests.label(span) + (stays.isEmpty() ? " (no known thread)" : "");
        List<TimeGraphEntryModel> entries =
                new ArrayList<>(List.of(root(requests, title, Words.duration(end - start))));
        stays.stream()
                .collect(Collectors.groupingBy(
                        Stay::lane, LinkedHashMap::new, Collectors.summingLong(stay -> stay.end() - stay.start())))
                .forEach((lane, nanos) -> entries.add(new TimeGraphEntryModel(
                        lane.index(), ROOT, List.of(requests.label(lane), Words.duration(nanos)), start, end)));
        Map<Integer, Long> sharers = sharers(requests, span, stays);
        if (!sharers.isEmpty()) {
            entries.add(new TimeGraphEntryModel(
                    SHARERS_GROUP,
                    ROOT,
                    List.of("Shared with " + Words.count(sharers.size(), "request")),
                    start,
                    end,
                    false));
        }
        sharers.entrySet().stream()
                .sorted(Map.Entry.<Integer, Long>comparingByValue().reversed())
                .limit(MAX_SHARERS)
                .forEach(sharer -> entries.add(new TimeGraphEntryModel(
                        SHARERS + sharer.getKey(),
                        SHARERS_GROUP,
                        List.of(requests.labelWithId(sharer.getKey()), Words.duration(sharer.getValue())),
                        start,
                        end)));
        return entries;
    }

    @Override
    List<ITimeGraphRowModel> rows(Requests requests, Query query) {
        int span = query.selected(requests);
        PathCursor cursor = new PathCursor(requests.graph());
        List<Bars.Bar> bars = span == Spans.NONE ? List.of() : Bars.of(cursor, span, query, true);
        List<ITimeGraphRowModel> rows = new ArrayList<>();
        for (long entry : query.items()) {
            int sharer = sharerOf(entry);
            List<ITimeGraphState> states = new ArrayList<>();
            long reached = Long.MIN_VALUE;
            for (Bars.Bar bar : bars) {
                boolean shared = sharer != Spans.NONE
                        && sharer < requests.spans().size()
                        && cursor.walk(sharer, bar.start(), bar.end()).next()
                        && cursor.hasLane()
                        && cursor.lane().index() == bar.lane();
                if (shared || bar.lane() == entry) {
                    long start = shared ? cursor.start() : bar.start();
                    long end = shared ? Math.min(bar.end(), requests.spans().end(sharer)) : bar.end();
                    if (reached != Long.MIN_VALUE && reached < start) {
                        states.add(new TimeGraphState(reached, start - reached, Integer.MIN_VALUE));
                    }
                    String label = shared || bar.owner() == Spans.NONE
                            ? null
                            : "for " + Words.printable(requests.spans().operation(bar.owner()));
                    states.add(new TimeGraphState(
                            start, end - start, label, bar.palette().style()));
                    reached = end;
                }
            }
            rows.add(new TimeGraphRowModel(entry, states));
        }
        return rows;
    }

    @Override
    List<ITimeGraphArrow> arrows(Requests requests, Query query) {
        int span = query.selected(requests);
        List<Bars.Bar> bars =
                span == Spans.NONE ? List.of() : Bars.of(new PathCursor(requests.graph()), span, query, true);
        return IntStream.range(1, bars.size())
                .filter(i -> bars.get(i - 1).lane() != bars.get(i).lane())
                .filter(i -> bars.get(i - 1).lane() >= 0 && bars.get(i).lane() >= 0)
                .<ITimeGraphArrow>mapToObj(i -> new TimeGraphArrow(
                        bars.get(i - 1).lane(), bars.get(i).lane(), bars.get(i).start(), 0, Palette.ARROW))
                .toList();
    }

    @Override
    Map<String, String> tooltip(Requests requests, Query query, long entry) {
        int span = query.selected(requests);
        PathCursor cursor = new PathCursor(requests.graph());
        if (span == Spans.NONE
                || !cursor.walk(span, query.from(), query.from() + 1).next()
                || !cursor.hasLane()) {
            return Map.of();
        }
        Map<String, String> lines = Tooltips.of(requests, span, query.from());
        Set<Integer> others = sharers(requests, span, List.of(new Stay(cursor.lane(), cursor.start(), cursor.end())))
                .keySet();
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
