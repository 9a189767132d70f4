package org.spanwake.engine.internal.output.tables;

import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.syscalls.Dimension;
import org.spanwake.engine.internal.analysis.syscalls.SyscallReader;
import org.spanwake.engine.internal.analysis.syscalls.SyscallTotals;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.syscalls.CallingThread;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.output.Format;
import org.spanwake.engine.internal.output.Table;
import org.spanwake.engine.internal.output.TableWriter;
import org.spanwake.engine.internal.output.TextPage;
import org.spanwake.engine.internal.text.Words;

/** Writes the results of {@code spanwake syscalls}: a row for each call, totals, or findings. */
public final class SyscallOutput {
    private static final String LAYOUT = "%14s  %8s  %-24s  %-16s  %s";
    private static final int MOST_TEXT_ROWS = 50;

    private SyscallOutput() {}

    /** Writes each call as it is read. */
    public static void records(
            SyscallReader reader, Predicate<Syscall> wanted, Format format, Writer out, Progress progress)
            throws IOException {
        Spans spans = reader.analysis().spans();
        if (format == Format.TEXT) {
            TextPage page = new TextPage(out);
            long origin = reader.extent().getMin();
            boolean severalHosts = reader.analysis().graph().hosts().size() > 1;
            page.line(String.format(LAYOUT, "at", "for", "thread", "span", "call"));
            reader.read(wanted, call -> page.line(line(call, spans, origin, severalHosts)), progress);
        } else {
            TableWriter<Syscall> rows = TableWriter.open(table(spans), format, out);
            reader.read(wanted, rows::row, progress);
            rows.finish();
        }
    }

    public static Table<Syscall> table(Spans spans) {
        return new Table<Syscall>()
                .integer("start_ns", call -> call.start)
                .integer("duration_ns", Syscall::duration)
                .text("call", Syscall::name)
                .text("category", call -> Words.id(call.category()))
                .text("arguments", Syscall::arguments)
                .integer("result", call -> call.hasResult() ? call.result : null)
                .text("errno", Syscall::errno)
                .integer("fd", call -> call.descriptor < 0 ? null : call.descriptor)
                .text("file", call -> call.file)
                .integer("read_bytes", Syscall::bytesRead)
                .integer("written_bytes", Syscall::bytesWritten)
                .text("host", call -> call.caller.host().name())
                .integer("pid", call -> call.caller.pid() < 0 ? null : call.caller.pid())
                .text("process", call -> call.caller.process())
                .integer("tid", call -> call.caller.tid())
                .text("thread", call -> call.caller.name())
                .text("thread_group", call -> call.caller.group())
                .text("trace_id", call -> spans.traceId(call.span))
                .text("span_id", call -> spans.spanId(call.span))
                .text("service", call -> call.span == Spans.NONE ? "" : spans.service(call.span))
                .text("operation", call -> call.span == Spans.NONE ? "" : spans.operation(call.span))
                .text("quality", Syscall::quality);
    }

    private static String line(Syscall call, Spans spans, long origin, boolean severalHosts) {
        CallingThread caller = call.caller;
        String arguments = call.arguments();
        return String.format(
                LAYOUT,
                String.format(Locale.ROOT, "%+.6f s", (call.start - origin) / 1e9),
                Words.duration(call.duration()),
                (severalHosts ? caller.host().name() + " " : "") + caller.name() + " (" + caller.tid() + ")",
                call.span == Spans.NONE ? "" : spans.operation(call.span),
                call.name() + "(" + arguments + ") = " + call.outcome()
                        + (call.file.isEmpty() || arguments.contains('"' + call.file + '"') ? "" : "  " + call.file)
                        + SpanOutput.flags(call.quality()));
    }

    public static void totals(SyscallTotals totals, Analysis analysis, Format format, Writer out) throws IOException {
        if (format == Format.TEXT) {
            totalsText(totals, analysis.graph().hosts().size() > 1, new TextPage(out));
            return;
        }
        Table<Integer> table = new Table<>();
        for (Dimension.Column key : totals.columns()) {
            Table.Type type = key.isNumber() ? Table.Type.INTEGER : Table.Type.TEXT;
            table.column(Words.id(key), type, row -> totals.value(row, key));
        }
        for (SyscallTotals.Measure measure : SyscallTotals.Measure.values()) {
            table.integer(Words.id(measure), row -> totals.sum(row, measure));
        }
        table.write(IntStream.of(totals.rows()).boxed(), format, out);
    }

    private static void totalsText(SyscallTotals totals, boolean severalHosts, TextPage page) throws IOException {
        Dimension.Column time = Dimension.Column.BUCKET_START_NS;
        List<Dimension.Column> keys = totals.columns().stream()
                .filter(c -> severalHosts || c != Dimension.Column.HOST)
                .toList();
        List<String> header = new ArrayList<>();
        keys.forEach(key -> header.add(key == time ? "at" : Words.id(key).replace('_', ' ')));
        header.addAll(List.of("calls", "errors", "cut", "total", "longest", "read", "written"));
        List<List<String>> lines = new ArrayList<>(List.of(header));
        int shown = keys.contains(time) ? totals.size() : Math.min(MOST_TEXT_ROWS, totals.size());
        for (int row : Arrays.copyOf(totals.rows(), shown)) {
            List<String> cells = new ArrayList<>();
            for (Dimension.Column key : keys) {
                Object value = totals.value(row, key);
                String text = key == time ? offset((Long) value - totals.origin()) : value.toString();
                cells.add(text.isEmpty() ? "-" : text);
            }
            for (SyscallTotals.Measure measure : SyscallTotals.Measure.values()) {
                cells.add(amount(measure, totals.sum(row, measure)));
            }
            lines.add(cells);
        }
        page.table("", "l".repeat(keys.size()) + "r".repeat(SyscallTotals.Measure.values().length), lines);
        if (shown < totals.size()) {
            page.line("and " + Words.count(totals.size() - shown, "row") + " with less time: see --format csv");
        }
    }

    private static String offset(long nanos) {
        return (nanos < 0 ? "" : "+")
                + BigDecimal.valueOf(nanos, 9).stripTrailingZeros().toPlainString() + " s";
    }

    private static String amount(SyscallTotals.Measure measure, long sum) {
        return switch (measure) {
            case TOTAL_NS, MAX_NS -> Words.duration(sum);
            case READ_BYTES, WRITTEN_BYTES -> sum == 0 ? "" : Words.size(sum);
            case CALLS, ERRORS, CUT -> sum == 0 ? "" : Words.number(sum);
        };
    }

    public static void findings(List<Finding> findings, Analysis analysis, Format format, Writer out)
            throws IOException {
        if (format == Format.JSON) {
            Object array = SummaryOutput.array(findings, finding -> SummaryOutput.finding(analysis.spans(), finding));
            Json.writeDocument(Map.of("findings", array), out);
        } else if (format == Format.CSV) {
            new Table<Finding>()
                    .text("id", Finding::id)
                    .text("severity", finding -> Words.id(finding.severity()))
                    .integer("time_lost_ns", Finding::timeLost)
                    .text("summary", Finding::summary)
                    .text("explanation", Finding::explanation)
                    .text("advice", Finding::advice)
                    .write(findings.stream(), format, out);
        } else if (findings.isEmpty()) {
            new TextPage(out).line("None of the known patterns of I/O was seen.");
        } else {
            SummaryText.list(findings, analysis, new TextPage(out));
        }
    }
}
