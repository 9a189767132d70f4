package org.spanwake.ui;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.spans.TraceId;
import org.spanwake.engine.internal.output.Format;
import org.spanwake.engine.internal.output.OutputFile;
import org.spanwake.engine.internal.output.report.HtmlReport;
import org.spanwake.engine.internal.output.tables.SummaryOutput;
import org.spanwake.engine.internal.output.traces.ExportFormat;
import org.spanwake.engine.internal.output.traces.ExportJob;
import org.spanwake.engine.internal.text.Words;

/** A format that the export wizard offers, with the code that writes it as the command line would. */
record ExportChoice(String title, String extension, Action action) {
    /**
     * The requests to export.
     *
     * @param roots their root spans, or null for all requests
     * @param name the recording's name
     */
    record Subject(Requests requests, int @Nullable [] roots, String name) {
        IntPredicate wanted() {
            Spans spans = requests.spans();
            if (roots == null) {
                return span -> true;
            }
            Set<TraceId> traces = IntStream.of(roots).mapToObj(spans::trace).collect(Collectors.toSet());
            return span -> traces.contains(spans.trace(span));
        }

        Summary summary(Progress progress) {
            return roots == null ? requests.summary() : Summarizer.summarize(requests.analysis(), wanted(), progress);
        }

        List<Finding> findings(Summary summary, Progress progress) throws IOException {
            return roots == null ? requests.findings() : requests.calls().findings(summary, progress);
        }
    }

    /** Writes the export, so that the file is either complete or not written at all. */
    interface Action {
        void write(Subject subject, Path file, Progress progress) throws IOException;
    }

    static final List<ExportChoice> ALL = Stream.concat(
                    Stream.of(
                            summary(Format.CSV),
                            summary(Format.JSON),
                            new ExportChoice("HTML report", "html", ExportChoice::report)),
                    ExportFormat.ALL.stream().map(ExportChoice::traces))
            .toList();

    private static ExportChoice summary(Format format) {
        return new ExportChoice(format.name(), Words.id(format), (subject, file, progress) -> {
            Summary summary = subject.summary(progress);
            OutputFile.write(
                    file, out -> SummaryOutput.write(summary, subject.findings(summary, progress), format, out));
        });
    }

    private static void report(Subject subject, Path file, Progress progress) throws IOException {
        Summary summary = subject.summary(progress);
        OutputFile.write(
                file,
                out -> HtmlReport.write(summary, subject.findings(summary, progress), subject.name(), progress, out));
    }

    private static ExportChoice traces(ExportFormat format) {
        return new ExportChoice(format.title(), format.extension(), (subject, file, progress) -> {
            ExportJob job = new ExportJob(subject.requests().analysis(), subject.wanted(), progress);
            OutputFile.write(file, out -> format.write(job, out));
        });
    }
}
