package org.spanwake.cli;

import java.util.function.IntPredicate;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.export.OutputFile;
import org.spanwake.engine.internal.export.SpanExport;
import org.spanwake.engine.internal.recording.Progress;
import picocli.CommandLine.Command;

@Command(
        name = "spans",
        description = "A row for each span, with its time by state and by owner.",
        footer = "%nExample: spanwake spans ~/lttng-traces/incident --format csv --output spans.csv")
final class SpansCommand extends AnalysisCommand {
    @Override
    OutputFile.Content result(Analysis analysis, IntPredicate wanted, Progress progress) {
        return out -> SpanExport.write(
                analysis, analysis.tree().inOrder().filter(wanted).toArray(), format, out);
    }
}
