package org.spanwake.cli;

import java.io.IOException;
import java.io.Writer;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.output.tables.PathOutput;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** {@code spanwake path}: lists the segments of each span's critical path. */
@Command(
        name = "path",
        description = "A row for each segment of each span's critical path.",
        footer = "%nExample: spanwake path ~/lttng-traces/incident --trace 55cb429799d4a01b")
final class PathCommand extends AnalysisCommand {
    @CommandLine.Option(
            names = "--stacks",
            description = "Add the whole stack of the request's thread, and of the thread that it waited for.")
    boolean stacks;

    @Override
    void write(Analysis analysis, int[] spans, Writer out) throws IOException {
        PathOutput.write(analysis, spans, format, stacks, out);
    }
}
