package org.spanwake.cli;

import org.spanwake.engine.internal.analysis.Analysis;
import picocli.CommandLine.Command;
import java.io.IOException;
import org.spanwake.engine.internal.export.SpanExport;
import java.io.Writer;

@Command(
        name = "spans",
        description = "A row for each span, with its time by state and by owner.",
        footer = "%nExample: spanwake spans ~/lttng-traces/incident --format csv --output spans.csv")
final class SpansCommand extends SpanListCommand {
    @Override
    void write(Analysis analysis, int[] spans, Writer out) throws IOException {
        SpanExport.write(analysis, spans, format, out);
    }
}
