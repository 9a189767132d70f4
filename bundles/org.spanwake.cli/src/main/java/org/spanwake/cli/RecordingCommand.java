package org.spanwake.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.export.Format;
import org.spanwake.engine.internal.export.OutputFile;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.recording.Recording;
import org.spanwake.engine.internal.text.Words;
import picocli.CommandLine;
import picocli.CommandLine.Parameters;

/** What the subcommands that read a recording share: its paths, the format and the place of the output. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
abstract class RecordingCommand implements Callable<Integer> {
    @CommandLine.ParentCommand
    Main main;

    @Parameters(
            arity = "1..*",
            paramLabel = "PATH",
            description =
                    "An LTTng session folder, or a .tar.gz, .tar.xz or .zip archive of one. Several make one analysis.")
    List<Path> paths;

    @CommandLine.Option(
            names = {"-f", "--format"},
            paramLabel = "FORMAT",
            description = "text (the default), csv or json.")
    Format format = Format.TEXT;

    @CommandLine.Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Write here, not to standard output.")
    @Nullable
    Path output;

    /** Writes the result through {@link #emit}, and returns the exit code. */
    abstract int run(Recording recording, Progress progress) throws IOException;

    @Override
    public Integer call() throws IOException {
        if (output != null) {
            OutputFile.check(output);
            for (Path path : paths) {
                if (Files.exists(output) && Files.exists(path) && Files.isSameFile(path, output)) {
                    throw new IOException(output + ": this is an input, which is never changed. Choose another name.");
                }
            }
        }
        try (Recording recording = Recording.open(paths);
                ProgressLine progress =
                        new ProgressLine(main.showsProgress ? main.err : new PrintWriter(Writer.nullWriter()))) {
            return run(recording, progress);
        }
    }

    /** Writes the result, then the warnings, where they are seen last. */
    void emit(Progress progress, List<String> warnings, OutputFile.Content content) throws IOException {
        progress.report("", 1);
        if (output != null) {
            OutputFile.write(output, content);
        } else {
            content.writeTo(main.out);
            main.out.flush();
        }
        warnings.forEach(warning -> main.err.println("warning: " + Words.printable(warning)));
    }
}
