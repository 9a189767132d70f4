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

    @CommandLine.Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Write here, not to standard output.")
    @Nullable
    Path output;

    @CommandLine.Option(names = "--no-cache", description = "Neither use nor save an index of the recording.")
    boolean noCache;

    Pipeline input(List<Path> paths, Progress progress) throws IOException {
        return new Pipeline(paths, progress)
                .withIndex(noCache ? null : main.cache)
                .withOutput(output);
    }
}
