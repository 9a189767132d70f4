package org.spanwake.cli;

import java.io.IOException;
import java.util.List;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.findings.IoFindings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.analysis.syscalls.SyscallReader;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.output.Format;
import org.spanwake.engine.internal.output.report.HtmlReport;
import org.spanwake.engine.internal.output.tables.SummaryOutput;
import org.spanwake.engine.internal.pipeline.Pipeline;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code spanwake summary}: reports latency by operation, where the time went, and the findings. */
@Command(
        name = "summary",
        description = "Latency by operation, where the time went, the slowest requests, and findings.",
        footer = {
            "%nExamples:",
            "  spanwake summary ~/lttng-traces/incident",
            "  spanwake summary DIR spans.json --format html --output incident.html"
        })
final class SummaryCommand extends InputCommand {
    /** The values of {@code --format}: each {@link Format}, and the HTML report. */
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
    int run(Pipeline pipeline, Progress progress) throws IOException {
        Analysis analysis = traces.analyze(pipeline, progress, main);
        Summary summary = traces.filter(analysis).isAll()
                ? pipeline.summary(analysis)
                : Summarizer.summarize(analysis, traces.wanted(analysis, pipeline), progress);
        SyscallReader reader = syscalls ? pipeline.syscalls(analysis) : null;
        List<Finding> findings = reader == null
                ? Findings.of(summary)
                : Findings.of(summary, IoFindings.read(reader, summary, call -> {}, progress));
        emit(progress, reader == null ? analysis.warnings() : reader.allWarnings(), out -> {
            if (format == Choice.HTML) {
                HtmlReport.write(summary, findings, pipeline.label(), Progress.NONE, out);
            } else {
                SummaryOutput.write(summary, findings, Format.valueOf(format.name()), out);
            }
        });
        if (main.showsProgress && format == Choice.TEXT && output == null) {
            main.err.println("\nTo explore this recording in Trace Compass, run 'spanwake open' on the same paths.");
        }
        return 0;
    }
}
