package org.spanwake.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.export.OutputFile;
import org.spanwake.engine.internal.recording.Progress;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

/** What the subcommands that read a recording share: its paths, and the place of the output. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
abstract class InputCommand implements Callable<Integer> {
    @CommandLine.ParentCommand
    Main main;

    @Parameters(
            arity = "1..*",
            paramLabel = "PATH",
            description =
                    "An LTTng session folder, a .tar.gz, .tar.xz or .zip archive of one, or a file of Jaeger, OTLP"
                            + " or Zipkin spans. Several make one analysis.")
    List<Path> paths;

    @CommandLine.Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = Output.HELP)
    @Nullable
    Path output;

    @CommandLine.Option(names = "--no-cache", description = "Neither use nor save an index of the recording.")
    boolean noCache;

    /** Writes the result through {@link #emit}, and returns the exit code. */
    abstract int run(Input input, Progress progress) throws IOException;

    @Override
    public Integer call() throws IOException {
        Output.check(output, paths);
        try (Input input = new Input(paths, output, noCache ? null : main.cache);
                ProgressLine progress = Output.progress(main)) {
            int status = run(input, progress);
            Output.warn(main, input.saveIndex().stream().toList());
            return status;
        }
    }

    void emit(Progress progress, List<String> warnings, OutputFile.Content content) throws IOException {
        progress.report("", 1);
        Output.write(main, output, content);
        Output.warn(main, warnings);
    }
}
