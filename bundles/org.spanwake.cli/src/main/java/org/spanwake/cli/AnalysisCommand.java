package org.spanwake.cli;

import java.io.IOException;
import java.io.Writer;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.pipeline.Pipeline;
import picocli.CommandLine.Mixin;

/** The base of subcommands that analyse a recording and write rows about the spans that the options select. */
abstract class AnalysisCommand extends FormattedCommand {
    @Mixin
    TraceOptions.To traces = new TraceOptions.To();

    /** Writes the rows for these spans, which are sorted by start time. */
    abstract void write(Analysis analysis, int[] spans, Writer out) throws IOException;

    @Override
    int run(Pipeline pipeline, Progress progress) throws IOException {
        Analysis analysis = traces.analyze(pipeline, progress, main);
        int[] spans = analysis.tree().inOrder(traces.chosen(analysis, pipeline));
        emit(progress, analysis.warnings(), out -> write(analysis, spans, out));
        return 0;
    }
}
