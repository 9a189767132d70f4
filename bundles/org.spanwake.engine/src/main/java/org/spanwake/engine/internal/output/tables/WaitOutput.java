package org.spanwake.engine.internal.output.tables;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.output.Format;
import org.spanwake.engine.internal.output.Table;
import org.spanwake.engine.internal.output.TableWriter;
import org.spanwake.engine.internal.output.TextPage;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.SpanWaits;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.WaitTotals;

/** Writes the result of {@code spanwake path --waits}: a row for each wait of some spans, and for the work between. */
public final class WaitOutput {
    private WaitOutput() {}

    public static void write(Analysis analysis, int[] selected, Format format, Writer out) throws IOException {
        WaitTotals waits = new WaitTotals(analysis.graph());
        if (format == Format.TEXT) {
            for (int span : selected) {
                writeText(analysis.spans(), span, waits.of(span), new TextPage(out));
            }
            return;
        }
        TableWriter<WaitTotals.Row> rows = TableWriter.open(table(analysis.spans()), format, out);
        for (int span : selected) {
            for (WaitTotals.Row row : waits.of(span)) {
                rows.row(row);
            }
        }
        rows.finish();
    }

    private static Table<WaitTotals.Row> table(Spans spans) {
        return new Table<WaitTotals.Row>()
                .text("trace_id", row -> spans.traceId(row.span()))
                .text("span_id", row -> spans.spanId(row.span()))
                .integer("start_ns", row -> row.part().start())
                .integer("duration_ns", row -> row.part().duration())
                .text("cause", row -> Words.id(row.totals().mainCause()))
                .text("wait", row -> row.part().waitKind())
                .text("resource", row -> row.part().resource())
                .text("child_span_id", row -> spans.spanId(row.part().child()))
                .integer("behind_ns", row -> row.totals().behind())
                .text("top_blocker_trace_id", row -> spans.traceId(row.topBlocker()))
                .integer("top_blocker_ns", row -> row.totals().behind(row.topBlocker()))
                .text("quality", row -> row.totals().quality(spans, row.span()))
                .times(State.ALL, Words::id, (row, state) -> row.totals().in(state))
                .times(Cause.ALL, Cause::key, (row, cause) -> row.totals().in(cause));
    }

    private static void writeText(Spans spans, int span, List<WaitTotals.Row> waits, TextPage page) throws IOException {
        int flags = spans.flags(span);
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("at", "for", "where the time went", "wait", "longest behind"));
        for (WaitTotals.Row row : waits) {
            flags |= row.totals().flags(spans, span);
            SpanWaits.Part part = row.part();
            int blocker = row.topBlocker();
            rows.add(List.of(
                    "+" + Words.duration(part.start() - spans.start(span)),
                    Words.duration(part.duration()),
                    SpanOutput.causes(row.totals()),
                    part.waitKind() + " "
                            + (part.child() == Spans.NONE ? part.resource() : spans.operation(part.child())),
                    blocker == Spans.NONE
                            ? ""
                            : spans.operation(blocker) + " " + spans.traceId(blocker) + ", for "
                                    + Words.duration(row.totals().behind(blocker))));
        }
        page.line(PathOutput.heading(spans, span, SpanFlag.describe(flags)));
        page.table("  ", "rrlll", rows);
        page.line("");
    }
}
