package org.spanwake.cli;

import java.io.IOException;
import java.io.Writer;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.output.tables.SpanOutput;
import picocli.CommandLine.Command;

/** {@code spanwake spans}: lists each span, with its time by state and by owner. */
@Command(
        name = "spans",
        description = "A row for each span, with its time by state and by owner.",
        footer = "%nExample: spanwake spans ~/lttng-traces/incident --format csv --output spans.csv")
final class SpansCommand extends AnalysisCommand {
    @Override
    void write(Analysis analysis, int[] spans, Writer out) throws IOException {
        SpanOutput.write(analysis, spans, format, out);
    }
}
