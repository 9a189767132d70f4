package org.spanwake.engine.internal.export;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.path.Arrivals;
import org.spanwake.engine.internal.path.PathTotals;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.text.Words;

/** A row for each span, with its time by state, by owner and by wait. */
public final class SpanExport {
    private static final List<String> COLUMNS = Stream.of(
                    Stream.of("trace_id", "span_id", "parent_id", "service", "operation", "start_ns", "duration_ns"),
                    Stream.of("host", "tid", "thread", "queued_before_ns"),
                    State.ALL.stream().map(state -> Words.id(state) + "_ns"),
                    Stream.of("own_request_ns", "other_request_ns", "no_request_ns"),
                    Wait.ALL.stream().map(wait -> "wait_" + Words.id(wait) + "_ns"),
                    Stream.of("top_blocker_trace_id", "quality"))
            .flatMap(Function.identity())
            .toList();

    private SpanExport() {}

    public static void write(Analysis analysis, int[] selected, Format format, Writer out) throws IOException {
        PathWalker walker = new PathWalker(analysis.graph());
        if (format == Format.TEXT) {
            writeText(analysis, selected, walker, new TextPage(out));
            return;
        }
        try (Rows rows = Rows.open(format, COLUMNS, out)) {
            for (int span : selected) {
                rows.row(cells(analysis, span, new PathTotals(analysis.graph(), walker, span)));
            }
        }
    }

    private static List<@Nullable Object> cells(Analysis analysis, int span, PathTotals totals) {
        Spans spans = analysis.spans();
        Lane lane = analysis.graph().laneOf(span);
        long queued = analysis.arrivals().queuedBefore(span);
        List<@Nullable Object> cells = new ArrayList<>(List.of(
                spans.traceId(span),
                spans.spanId(span),
                spans.parentId(span),
                spans.service(span),
                spans.operation(span),
                spans.start(span),
                spans.duration(span),
                analysis.graph().hosts().get(spans.host(span)).name(),
                lane == null ? "" : lane.thread().tid(),
                lane == null ? "" : lane.thread().name(),
                queued == Arrivals.NOT_KNOWN ? "" : queued));
        State.ALL.forEach(state -> cells.add(totals.in(state)));
        cells.addAll(List.of(totals.own(), totals.blocked(), totals.unowned()));
        Wait.ALL.forEach(wait -> cells.add(totals.in(wait)));
        cells.add(totals.topBlocker() == Spans.NONE ? "" : spans.traceId(totals.topBlocker()));
        cells.add(totals.quality());
        return cells;
    }

    private static void writeText(Analysis analysis, int[] selected, PathWalker walker, TextPage page)
            throws IOException {
        Spans spans = analysis.spans();
        int width = IntStream.of(selected)
                .map(span -> Words.printable(name(spans, span)).length())
                .max()
                .orElse(0);
        String layout = "%-32s  %-16s  %-" + Math.max(4, Math.min(width, 48)) + "s  %8s  %s";
        page.line(String.format(layout, "trace", "id", "span", "duration", "where the time went"));
        for (int span : selected) {
            PathTotals totals = new PathTotals(analysis.graph(), walker, span);
            Map<String, Long> states = new LinkedHashMap<>();
            State.ALL.stream()
                    .sorted(Comparator.comparingLong(state -> -totals.in(state)))
                    .forEach(state -> states.put(Words.id(state), totals.in(state)));
            String blocked = TextPage.shares(Map.of("; other requests own", totals.blocked()), spans.duration(span));
            page.line(String.format(
                    layout,
                    spans.traceId(span),
                    spans.spanId(span),
                    Words.printable(name(spans, span)),
                    Words.duration(spans.duration(span)),
                    TextPage.shares(states, spans.duration(span)) + blocked + flags(totals.quality())));
        }
    }

    static String name(Spans spans, int span) {
        return spans.service(span) + " " + spans.operation(span);
    }

    static String flags(String quality) {
        return quality.isEmpty() ? "" : "  [" + quality + "]";
    }
}
