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
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.PathTotals;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.path.QueuedBehind;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.waits.Arrivals;

/** A row for each span, with its time by cause, by state, by owner and by wait. */
public final class SpanExport {
    private static final List<String> COLUMNS = Stream.of(
                    Stream.of("trace_id", "span_id", "parent_id", "service", "operation", "start_ns", "duration_ns"),
                    Stream.of("host", "tid", "thread", "queued_before_ns"),
                    State.ALL.stream().map(state -> Words.id(state) + "_ns"),
                    Stream.of("own_request_ns", "other_request_ns", "no_request_ns"),
                    Wait.ALL.stream().map(wait -> "wait_" + Words.id(wait) + "_ns"),
                    Stream.of("top_blocker_trace_id", "quality"),
                    Cause.ALL.stream().map(cause -> cause.key() + "_ns"),
                    Stream.of("behind_ns", "queued_behind_trace_id"))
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
                rows.row(cells(analysis, span, walker));
            }
        }
    }

    private static List<@Nullable Object> cells(Analysis analysis, int span, PathWalker walker) {
        PathTotals totals = new PathTotals(analysis.graph(), walker, span);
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
        Cause.ALL.forEach(cause -> cells.add(totals.in(cause)));
        cells.add(totals.behind());
        int holder =
                queued <= 0 ? Spans.NONE : QueuedBehind.of(walker, span, queued).topHolder();
        cells.add(holder == Spans.NONE ? "" : spans.traceId(holder));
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
            Map<String, Long> causes = new LinkedHashMap<>();
            Cause.ALL.stream()
                    .sorted(Comparator.comparingLong(cause -> -totals.in(cause)))
                    .forEach(cause -> causes.put(cause.label(), totals.in(cause)));
            String blocked = TextPage.shares(Map.of("; behind other requests", totals.behind()), spans.duration(span));
            page.line(String.format(
                    layout,
                    spans.traceId(span),
                    spans.spanId(span),
                    Words.printable(name(spans, span)),
                    Words.duration(spans.duration(span)),
                    TextPage.shares(causes, spans.duration(span)) + blocked + flags(totals.quality())));
        }
    }

    static String name(Spans spans, int span) {
        return spans.service(span) + " " + spans.operation(span);
    }

    static String flags(String quality) {
        return quality.isEmpty() ? "" : "  [" + quality + "]";
    }
}
