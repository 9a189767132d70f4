package org.spanwake.cli;

import java.util.function.IntPredicate;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.export.OutputFile;
import org.spanwake.engine.internal.export.SummaryExport;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.summary.Summarizer;
import org.spanwake.engine.internal.summary.Summary;
import picocli.CommandLine.Command;

@Command(
        name = "summary",
        description = "Latency by operation, where the time went, the slowest requests, and findings.",
        footer = "%nExample: spanwake summary ~/lttng-traces/incident")
final class SummaryCommand extends AnalysisCommand {
    @Override
    OutputFile.Content result(Analysis analysis, IntPredicate wanted, Progress progress) {
        Summary summary = Summarizer.summarize(analysis, wanted, progress);
        return out -> SummaryExport.write(summary, format, out);
    }
}
