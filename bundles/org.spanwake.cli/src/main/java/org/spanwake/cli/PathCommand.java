package org.spanwake.cli;

import java.util.function.IntPredicate;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.export.OutputFile;
import org.spanwake.engine.internal.export.PathExport;
import org.spanwake.engine.internal.recording.Progress;
import picocli.CommandLine.Command;

@Command(
        name = "path",
        description = "A row for each segment of each span's critical path.",
        footer = "%nExample: spanwake path ~/lttng-traces/incident --trace 55cb429799d4a01b")
final class PathCommand extends AnalysisCommand {
    @Override
    OutputFile.Content result(Analysis analysis, IntPredicate wanted, Progress progress) {
        return out -> PathExport.write(
                analysis, analysis.tree().inOrder().filter(wanted).toArray(), format, out);
    }
}
