package org.spanwake.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.pipeline.Pipeline;
import picocli.CommandLine;

/** The base of subcommands that read recordings. It has the options for the output file and the cached index. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
abstract class CachedCommand implements Callable<Integer> {
    @CommandLine.ParentCommand
    Main main;

    /** Null for standard output. */
    @Nullable
    Path output;

    @CommandLine.Option(names = "--no-cache", description = "Neither use nor save an index of the recording.")
    boolean noCache;

    @CommandLine.Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Write here. The default is -, which is standard output.")
    void setOutput(@Nullable Path file) {
        output = Output.fileOrNull(file);
    }

    Pipeline input(List<Path> paths, Progress progress) throws IOException {
        return new Pipeline(paths, progress)
                .withIndex(noCache ? null : main.cache)
                .withOutput(output);
    }
}
