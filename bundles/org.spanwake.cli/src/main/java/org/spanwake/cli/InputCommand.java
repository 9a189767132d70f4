package org.spanwake.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.output.OutputFile;
import org.spanwake.engine.internal.pipeline.Pipeline;
import picocli.CommandLine.Parameters;

/** The base of subcommands that read their PATH arguments as one recording. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
abstract class InputCommand extends CachedCommand {

    @Parameters(
            arity = "1..*",
            paramLabel = "PATH",
            description = "A recording's folder, a trace.dat, a tar, zip or 7z archive of them, or a file of Jaeger,"
                    + " OTLP or Zipkin spans. Several make one analysis.")
    List<Path> paths;

    /** Writes the result through {@link #emit}, and returns the exit code. */
    abstract int run(Pipeline pipeline, Progress progress) throws IOException;

    @Override
    public Integer call() throws IOException {
        try (ProgressLine progress = Output.progress(main);
                Pipeline pipeline = input(paths, progress)) {
            int status = run(pipeline, progress);
            Output.warn(main, pipeline.saveIndex().stream().toList());
            return status;
        }
    }

    /** Clears the progress line, then writes the result and the warnings. */
    void emit(Progress progress, List<String> warnings, OutputFile.Content content) throws IOException {
        progress.report("", 1);
        Output.write(main, output, content);
        Output.warn(main, warnings);
    }
}
