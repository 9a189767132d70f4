package org.spanwake.cli;

import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.spanwake.engine.internal.pipeline.IndexFolder;

/**
 * Runs the common subcommands once, so that the JVM can archive the classes that they load (class data sharing). The
 * launcher runs this once for each installation; later starts then take half as long.
 */
final class WarmUp {
    private WarmUp() {}

    /** The arguments are a recording and an empty folder. */
    public static void main(String[] arguments) {
        IndexFolder cache = new IndexFolder(Path.of(arguments[1]));
        for (String command : List.of("summary -f json", "summary", "spans -f csv --from 0", "path")) {
            Main.run(
                    cache,
                    Writer.nullWriter(),
                    Writer.nullWriter(),
                    Stream.concat(Stream.of(command.split(" ")), Stream.of(arguments[0]))
                            .toArray(String[]::new));
        }
    }
}
