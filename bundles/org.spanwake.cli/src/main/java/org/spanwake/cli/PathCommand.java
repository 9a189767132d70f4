package org.spanwake.cli;

import org.spanwake.engine.internal.analysis.Analysis;
import picocli.CommandLine.Command;
import java.io.IOException;
import org.spanwake.engine.internal.export.PathExport;
import java.io.Writer;

@Command(
        name = "path",
        description = "A row for each segment of each span's critical path.",
        footer = "%nExample: spanwake path ~/lttng-traces/incident --trace 55cb429799d4a01b")
final class PathCommand extends SpanListCommand {
    @Override
    void write(Analysis analysis, int[] spans, Writer out) throws IOException {
        PathExport.write(analysis, spans, format, out);
    }
}
