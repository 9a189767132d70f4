package org.spanwake.cli;

import java.io.IOException;
import java.util.List;
import org.spanwake.engine.internal.analysis.findings.RecordingCheck;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.output.tables.CheckOutput;
import org.spanwake.engine.internal.pipeline.Pipeline;
import picocli.CommandLine.Command;

/** {@code spanwake check}: reports whether a recording has the events that the analysis needs. */
@Command(
        name = "check",
        description = "Whether a recording is fit for analysis, and the commands that would mend it. Exits with 1 if"
                + " it is not.",
        footer = "%nExample: spanwake check ~/lttng-traces/incident")
final class CheckCommand extends FormattedCommand {
    @Override
    int run(Pipeline pipeline, Progress progress) throws IOException {
        RecordingCheck check = pipeline.check();
        emit(progress, List.of(), out -> CheckOutput.write(check, format, out));
        return check.isFit() ? 0 : Main.FAILED;
    }
}
