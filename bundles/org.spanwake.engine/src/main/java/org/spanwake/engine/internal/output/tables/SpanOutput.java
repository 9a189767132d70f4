package org.spanwake.engine.internal.output.tables;

import java.io.IOException;
import java.io.Writer;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.output.Format;
import org.spanwake.engine.internal.output.Table;
import org.spanwake.engine.internal.output.TextPage;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.PathTotals;
import org.spanwake.engine.internal.totals.QueuedBehind;

/** Writes the result of {@code spanwake spans}: a row for each span, with its time by cause, state, owner and wait. */
public final class SpanOutput {
    /** A span with its totals. The thread is the one that started it, or null if that is not known. */
    public record SpanRow(int span, @Nullable KernelThread thread, long queued, PathTotals totals) {}

    private SpanOutput() {}

    public static void write(Analysis analysis, int[] selected, Format format, Writer out) throws IOException {
        if (format == Format.TEXT) {
            writeText(analysis, selected, PathTotals.aggregator(analysis.graph()), new TextPage(out));
        } else {
            table(analysis.graph()).write(rows(analysis, IntStream.of(selected)), format, out);
        }
    }

    public static Stream<SpanRow> rows(Analysis analysis, IntStream spans) {
        PathAggregator<PathTotals> paths = PathTotals.aggregator(analysis.graph());
        return spans.mapToObj(span -> {
            Lane lane = analysis.graph().laneOf(span);
            KernelThread thread = lane == null ? null : lane.thread();
            return new SpanRow(span, thread, analysis.queued().get(span), paths.sum(span));
        });
    }

    public static Table<SpanRow> table(MergedGraph graph) {
        Spans spans = graph.spans();
        PathAggregator<QueuedBehind> queues = QueuedBehind.aggregator(graph);
        ToIntFunction<SpanRow> queuedBehind =
                row -> QueuedBehind.of(queues, spans, row.span, row.queued).topBlocker(spans, row.span);
        return new Table<SpanRow>()
                .text("trace_id", row -> spans.traceId(row.span))
                .text("span_id", row -> spans.spanId(row.span))
                .text("parent_id", row -> spans.parentId(row.span))
                .text("service", row -> spans.service(row.span))
                .text("operation", row -> spans.operation(row.span))
                .integer("start_ns", row -> spans.start(row.span))
                .integer("duration_ns", row -> spans.duration(row.span))
                .text("host", row -> graph.hosts().get(spans.host(row.span)).name())
                .integer("tid", row -> row.thread == null ? null : row.thread.tidIfAny())
                .text("thread", row -> row.thread == null ? "" : row.thread.name())
                .integer("queued_before_ns", row -> row.queued < 0 ? null : row.queued)
                .times(State.ALL, Words::id, (row, state) -> row.totals.in(state))
                .integer("own_request_ns", row -> row.totals.own())
                .integer("other_request_ns", row -> row.totals.blocked())
                .integer("no_request_ns", row -> row.totals.unowned())
                .times(Wait.ALL, Wait::key, (row, wait) -> row.totals.in(wait))
                .text("top_blocker_trace_id", row -> spans.traceId(row.totals.topBlocker()))
                .text("quality", row -> row.totals.quality(spans, row.span))
                .times(Cause.ALL, Cause::key, (row, cause) -> row.totals.in(cause))
                .integer("behind_ns", row -> row.totals.behind())
                .text(
                        "queued_behind_trace_id",
                        row -> row.queued <= 0 ? "" : spans.traceId(queuedBehind.applyAsInt(row)));
    }

    private static void writeText(Analysis analysis, int[] selected, PathAggregator<PathTotals> paths, TextPage page)
            throws IOException {
        Spans spans = analysis.spans();
        int width = IntStream.of(selected)
                .map(span -> Words.printable(spans.label(span)).length())
                .max()
                .orElse(0);
        String layout = "%-32s  %-16s  %-" + Math.max(4, Math.min(width, 48)) + "s  %8s  %s";
        page.line(String.format(layout, "trace", "id", "span", "duration", "where the time went"));
        for (int span : selected) {
            PathTotals totals = paths.sum(span);
            String blocked = TextPage.shares(Map.of("; behind other requests", totals.behind()), spans.duration(span));
            String where = causes(totals) + blocked + flags(totals.quality(spans, span));
            String label = Words.printable(spans.label(span));
            String duration = Words.duration(spans.duration(span));
            page.line(String.format(layout, spans.traceId(span), spans.spanId(span), label, duration, where));
        }
    }

    /** The larger causes with their shares, the largest first. */
    static String causes(PathTotals totals) {
        Map<String, Long> causes = new LinkedHashMap<>();
        Cause.ALL.stream()
                .sorted(Comparator.comparingLong(cause -> -totals.in(cause)))
                .forEach(cause -> causes.put(cause.label(), totals.in(cause)));
        return TextPage.shares(causes, totals.nanos());
    }

    /** Quality flags in brackets, to append to a line of text. Empty if there are none. */
    public static String flags(String quality) {
        return quality.isEmpty() ? "" : "  [" + quality + "]";
    }
}
