package org.spanwake.cli;

import java.io.IOException;
import java.io.Writer;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.pipeline.Pipeline;
import picocli.CommandLine.Mixin;

/** A subcommand that analyses a recording, and writes rows about all its traces or about some. */
abstract class AnalysisCommand extends FormattedCommand {
    @Mixin
    TraceOptions.To traces = new TraceOptions.To();

    /** Writes the rows of some spans, which are in order of their starts. */
    abstract void write(Analysis analysis, int[] spans, Writer out) throws IOException;

    @Override
    int run(Pipeline input, Progress progress) throws IOException {
        Analysis analysis = traces.analyze(input, progress, main);
        int[] spans = analysis.tree().inOrder(traces.chosen(analysis, input));
        emit(progress, analysis.warnings(), out -> write(analysis, spans, out));
        return 0;
    }
}
