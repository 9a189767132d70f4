package org.spanwake.cli;

import org.spanwake.engine.internal.output.Format;
import picocli.CommandLine;

/** The base of subcommands whose {@code --format} is text, CSV or JSON. */
abstract class FormattedCommand extends InputCommand {
    @CommandLine.Option(
            names = {"-f", "--format"},
            paramLabel = "FORMAT",
            description = "text (the default), csv or json.")
    Format format = Format.TEXT;
}
