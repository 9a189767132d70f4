package org.spanwake.cli.watch;

import java.io.IOException;
import java.io.Writer;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.output.tables.SummaryOutput;

/** Writes a line of JSON for each window. See docs/reference/watch.md. */
public record JsonLines(Writer out, Consumer<String> messages) implements Display {
    private static final int FORMAT_VERSION = 1;
    private static final int MOST_IDS = 100;

    @Override
    public void show(WindowReport report) throws IOException {
        Window window = report.window();
        Summary summary = report.summary();
        Map<String, @Nullable Object> line = Json.object("format_version", FORMAT_VERSION, "window", report.number());
        line.put("start_ns", window.start());
        line.put("end_ns", window.end());
        line.put("skipped_windows", report.skipped());
        line.put("requests", SummaryOutput.totals(summary.all()));
        line.put("cut_requests", summary.cutRequests());
        line.put("longer_than_overlap_count", window.overlong().size());
        line.put(
                "longer_than_overlap_trace_ids",
                window.overlong().stream()
                        .limit(MOST_IDS)
                        .map(window.spans()::traceId)
                        .toList());
        line.put(
                "operations",
                summary.operations().stream().map(SummaryOutput::row).toList());
        line.put(
                "findings",
                report.findings().stream()
                        .map(finding -> SummaryOutput.finding(window.spans(), finding))
                        .toList());
        line.put("new_findings", report.newFindings());
        line.put("slow_count", report.slow().size());
        line.put(
                "slowest",
                report.slowest().stream()
                        .map(request -> SummaryOutput.request(summary, request))
                        .toList());
        line.put("kept", Objects.toString(report.kept(), null));
        line.put("warnings", window.warnings());
        out.append(Json.text(line)).append('\n').flush();
    }

    @Override
    public void say(String message) {
        messages.accept(message);
    }
}
