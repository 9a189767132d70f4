package org.spanwake.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** {@code spanwake completion}: prints a shell completion script. */
@Command(
        name = "completion",
        description = "A script that completes subcommands and options, for bash and zsh.",
        footer = "%nExample: source <(spanwake completion)")
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class CompletionCommand implements Callable<Integer> {
    @CommandLine.ParentCommand
    Main main;

    @CommandLine.Spec
    CommandLine.Model.CommandSpec spec;

    @Override
    public Integer call() throws IOException {
        Output.write(
                main,
                null,
                out -> out.write(AutoComplete.bash("spanwake", spec.root().commandLine())));
        return 0;
    }
}
