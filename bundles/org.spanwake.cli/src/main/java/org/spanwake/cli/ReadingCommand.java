package org.spanwake.cli;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** What the subcommands that read recordings share: the place of the output, and the index. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
abstract class ReadingCommand implements Callable<Integer> {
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

    Input input(List<Path> paths) {
        return new Input(paths, output, noCache ? null : main.cache);
    }
}
