package org.spanwake.engine.internal.export;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.calls.Call;
import org.spanwake.engine.internal.calls.CallTotals;
import org.spanwake.engine.internal.calls.Caller;
import org.spanwake.engine.internal.calls.Calls;
import org.spanwake.engine.internal.calls.Dimension;
import org.spanwake.engine.internal.findings.Finding;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.text.Words;

/** System calls as a row each, as totals, and as findings. */
public final class CallExport {
    static final List<String> COLUMNS = List.of(
            "start_ns",
            "duration_ns",
            "call",
            "category",
            "arguments",
            "result",
            "errno",
            "fd",
            "file",
            "read_bytes",
            "written_bytes",
            "host",
            "pid",
            "process",
            "tid",
            "thread",
            "thread_group",
            "trace_id",
            "span_id",
            "service",
            "operation",
            "quality");
    private static final String LAYOUT = "%14s  %8s  %-24s  %-16s  %s";
    private static final int MOST_TEXT_ROWS = 50;

    private CallExport() {}

    /** Writes each call as it is read. */
    public static void records(Calls calls, Predicate<Call> wanted, Format format, Writer out, Progress progress)
            throws IOException {
        Spans spans = calls.analysis().spans();
        if (format == Format.TEXT) {
            TextPage page = new TextPage(out);
            long origin = calls.extent().getMin();
            boolean hosts = calls.analysis().graph().hosts().size() > 1;
            page.line(String.format(LAYOUT, "at", "for", "thread", "span", "call"));
            each(calls, wanted, call -> page.line(line(call, spans, origin, hosts)), progress);
        } else {
            try (Rows rows = Rows.open(format, COLUMNS, out)) {
                each(calls, wanted, call -> rows.row(cells(call, spans)), progress);
            }
        }
    }

    /** Writes something of a call. */
    @FunctionalInterface
    interface CallWriter {
        void write(Call call) throws IOException;
    }

    static void each(Calls calls, Predicate<Call> wanted, CallWriter writer, Progress progress) throws IOException {
        calls.read(
                call -> {
                    try {
                        if (wanted.test(call)) {
                            writer.write(call);
                        }
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                progress);
    }

    /** The empty string stands for none. */
    static List<Object> cells(Call call, Spans spans) {
        Caller caller = call.caller();
        int span = call.span();
        return List.of(
                call.start(),
                call.duration(),
                call.name(),
                Words.id(call.category()),
                call.arguments(),
                call.hasResult() ? call.result() : "",
                call.errno(),
                call.descriptor() < 0 ? "" : call.descriptor(),
                call.file(),
                call.bytesRead(),
                call.bytesWritten(),
                caller.host().name(),
                caller.pid() < 0 ? "" : caller.pid(),
                caller.process(),
                caller.tid(),
                caller.name(),
                caller.group(),
                span == Spans.NONE ? "" : spans.traceId(span),
                span == Spans.NONE ? "" : spans.spanId(span),
                span == Spans.NONE ? "" : spans.service(span),
                span == Spans.NONE ? "" : spans.operation(span),
                call.quality());
    }

    private static String line(Call call, Spans spans, long origin, boolean hosts) {
        Caller caller = call.caller();
        String arguments = call.arguments();
        return String.format(
                LAYOUT,
                String.format(Locale.ROOT, "%+.6f s", (call.start() - origin) / 1e9),
                Words.duration(call.duration()),
                (hosts ? caller.host().name() + " " : "") + caller.name() + " (" + caller.tid() + ")",
                call.span() == Spans.NONE ? "" : spans.operation(call.span()),
                call.name() + "(" + arguments + ") = " + call.outcome()
                        + (call.file().isEmpty() || arguments.contains('"' + call.file() + '"')
                                ? ""
                                : "  " + call.file())
                        + (call.quality().isEmpty() ? "" : "  [" + call.quality() + "]"));
    }

    public static void totals(CallTotals totals, Analysis analysis, Format format, Writer out) throws IOException {
        if (format == Format.TEXT) {
            totalsText(totals, analysis.graph().hosts().size() > 1, new TextPage(out));
            return;
        }
        List<CallTotals.Measure> measures = List.of(CallTotals.Measure.values());
        List<String> columns = Stream.<Enum<?>>concat(totals.columns().stream(), measures.stream())
                .map(Words::id)
                .toList();
        try (Rows rows = Rows.open(format, columns, out)) {
            for (int row : totals.rows()) {
                List<Object> cells = new ArrayList<>();
                totals.columns().forEach(column -> cells.add(totals.value(row, column)));
                measures.forEach(measure -> cells.add(totals.sum(row, measure)));
                rows.row(cells);
            }
        }
    }

    private static void totalsText(CallTotals totals, boolean hosts, TextPage page) throws IOException {
        Dimension.Column time = Dimension.Column.BUCKET_START_NS;
        List<Dimension.Column> keys = totals.columns().stream()
                .filter(c -> hosts || c != Dimension.Column.HOST)
                .toList();
        List<List<String>> lines = new ArrayList<>();
        lines.add(Stream.concat(
                        keys.stream()
                                .map(key -> key == time ? "at" : Words.id(key).replace('_', ' ')),
                        Stream.of("calls", "errors", "cut", "total", "longest", "read", "written"))
                .toList());
        int shown = keys.contains(time) ? totals.size() : Math.min(MOST_TEXT_ROWS, totals.size());
        for (int row : Arrays.copyOf(totals.rows(), shown)) {
            List<String> cells = new ArrayList<>();
            for (Dimension.Column key : keys) {
                Object value = totals.value(row, key);
                cells.add(
                        key == time
                                ? offset((Long) value - totals.origin())
                                : value.equals("") ? "-" : value.toString());
            }
            for (CallTotals.Measure measure : CallTotals.Measure.values()) {
                cells.add(amount(measure, totals.sum(row, measure)));
            }
            lines.add(cells);
        }
        page.table("", "l".repeat(keys.size()) + "r".repeat(CallTotals.Measure.values().length), lines);
        if (shown < totals.size()) {
            page.line("and " + Words.count(totals.size() - shown, "row") + " with less time: see --format csv");
        }
    }

    private static String offset(long nanos) {
        return (nanos < 0 ? "" : "+")
                + BigDecimal.valueOf(nanos, 9).stripTrailingZeros().toPlainString() + " s";
    }

    private static String amount(CallTotals.Measure measure, long sum) {
        return switch (measure) {
            case TOTAL_NS, MAX_NS -> Words.duration(sum);
            case READ_BYTES, WRITTEN_BYTES -> sum == 0 ? "" : Words.size(sum);
            case CALLS, ERRORS, CUT -> sum == 0 ? "" : Words.number(sum);
        };
    }

    public static void findings(List<Finding> findings, Analysis analysis, Format format, Writer out)
            throws IOException {
        List<Map<String, @Nullable Object>> objects = findings.stream()
                .map(finding -> SummaryExport.finding(analysis.spans(), finding))
                .toList();
        if (format == Format.JSON) {
            JsonValues.writeDocument(JsonValues.object("findings", objects), out);
        } else if (format == Format.CSV) {
            List<String> columns = List.of("id", "severity", "time_lost_ns", "summary", "explanation", "advice");
            try (Rows rows = Rows.open(format, columns, out)) {
                for (Map<String, @Nullable Object> object : objects) {
                    List<@Nullable Object> cells = new ArrayList<>();
                    columns.forEach(column -> cells.add(object.get(column)));
                    rows.row(cells);
                }
            }
        } else if (findings.isEmpty()) {
            new TextPage(out).line("None of the known patterns of I/O was seen.");
        } else {
            SummaryText.list(findings, analysis, new TextPage(out));
        }
    }
}
