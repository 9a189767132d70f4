package org.spanwake.cli;

import java.io.IOException;
import java.util.List;
import org.spanwake.engine.internal.analysis.Fitness;
import org.spanwake.engine.internal.export.FitnessExport;
import org.spanwake.engine.internal.recording.Progress;
import picocli.CommandLine.Command;

@Command(
        name = "check",
        description = "Whether a recording is fit for analysis, and the lttng"
                + " commands that would mend it. Exits with 1 if it is not.",
        footer = "%nExample: spanwake check ~/lttng-traces/incident")
final class CheckCommand extends RecordingCommand {
    @Override
    int run(Input input, Progress progress) throws IOException {
        Fitness fitness = Fitness.of(input.recording(), progress);
        emit(progress, List.of(), out -> FitnessExport.write(fitness, format, out));
        return fitness.isFit() ? 0 : Main.FAILED;
    }
}
