package org.spanwake.cli;

import java.io.IOException;
import java.util.function.IntPredicate;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.export.OutputFile;
import org.spanwake.engine.internal.recording.Progress;
import picocli.CommandLine.Mixin;

/** A subcommand that analyses a recording, and writes rows about all its traces or about some. */
abstract class AnalysisCommand extends RecordingCommand {
    @Mixin
    TraceOptions.To traces = new TraceOptions.To();

    /** The result for the spans that are wanted. */
    abstract OutputFile.Content result(Analysis analysis, IntPredicate wanted, Progress progress);

    @Override
    int run(Input input, Progress progress) throws IOException {
        Analysis analysis = traces.analyze(input, progress, main);
        emit(progress, analysis.warnings(), result(analysis, traces.wanted(analysis, input), progress));
        return 0;
    }
}
