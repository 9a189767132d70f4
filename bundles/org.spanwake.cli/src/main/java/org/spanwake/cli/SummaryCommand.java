package org.spanwake.cli;

import java.io.IOException;
import java.util.List;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.GivenClocks;
import org.spanwake.engine.internal.calls.Calls;
import org.spanwake.engine.internal.export.Format;
import org.spanwake.engine.internal.export.HtmlReport;
import org.spanwake.engine.internal.export.SummaryExport;
import org.spanwake.engine.internal.findings.Finding;
import org.spanwake.engine.internal.findings.Findings;
import org.spanwake.engine.internal.findings.IoFindings;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.summary.Summarizer;
import org.spanwake.engine.internal.summary.Summary;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "summary",
        description = "Latency by operation, where the time went, the slowest requests, and findings.",
        footer = {
            "%nExamples:",
            "  spanwake summary ~/lttng-traces/incident",
            "  spanwake summary DIR spans.json --format html --output incident.html"
        })
final class SummaryCommand extends InputCommand {
    /** Each {@link Format}, and the page. */
    enum Choice {
        TEXT,
        CSV,
        JSON,
        HTML
    }

    @CommandLine.Option(
            names = {"-f", "--format"},
            paramLabel = "FORMAT",
            description = "text (the default), csv, json or html.")
    Choice format = Choice.TEXT;

    @CommandLine.Option(
            names = "--syscalls",
            description = "Also look for wasteful I/O, which takes a further pass over the kernel trace.")
    boolean syscalls;

    @Mixin
    TraceOptions.To traces = new TraceOptions.To();

    @Override
    int run(Input input, Progress progress) throws IOException {
        Analysis analysis = traces.analyze(input, progress, main);
        Summary summary = traces.filter(analysis).isAll()
                ? input.summary(analysis, progress)
                : Summarizer.summarize(analysis, traces.wanted(analysis, input), progress);
        Calls calls = syscalls ? new Calls(input.recording(), analysis, GivenClocks.NONE) : null;
        List<Finding> findings = calls == null
                ? Findings.of(summary)
                : IoFindings.read(calls, summary, progress).withOthers();
        emit(progress, calls == null ? analysis.warnings() : calls.allWarnings(), out -> {
            if (format == Choice.HTML) {
                HtmlReport.write(summary, findings, input.label(), Progress.NONE, out);
            } else {
                SummaryExport.write(summary, findings, Format.valueOf(format.name()), out);
            }
        });
        return 0;
    }
}
