package org.spanwake.cli;

import java.io.IOException;
import java.io.Writer;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.output.tables.PathOutput;
import org.spanwake.engine.internal.output.tables.WaitOutput;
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

    @CommandLine.Option(
            names = "--waits",
            description = "A row for each wait in place of each segment, which stays short behind a long queue.")
    boolean waits;

    @Override
    public Integer call() throws IOException {
        if (waits && stacks) {
            throw new CommandLine.ParameterException(
                    traces.spec.commandLine(), "--stacks needs the segments: leave out --waits.");
        }
        return super.call();
    }

    @Override
    void write(Analysis analysis, int[] spans, Writer out) throws IOException {
        if (waits) {
            WaitOutput.write(analysis, spans, format, out);
        } else {
            PathOutput.write(analysis, spans, format, stacks, out);
        }
    }
}
