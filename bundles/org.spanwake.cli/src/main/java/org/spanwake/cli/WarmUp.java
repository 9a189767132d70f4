package org.spanwake.cli;

import java.io.Writer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.spanwake.engine.internal.pipeline.IndexFolder;

/**
 * Runs the common subcommands once, so that the JVM can archive the classes that they load (class data sharing). The
 * launcher runs this once for each installation; later starts then take half as long.
 */
final class WarmUp {
    private WarmUp() {}

    /** The arguments are an empty folder and some recordings. */
    public static void main(String[] arguments) {
        IndexFolder cache = new IndexFolder(Path.of(arguments[0]));
        for (String recording : Arrays.copyOfRange(arguments, 1, arguments.length)) {
            for (String command : List.of("summary -f json", "summary", "spans -f csv --from 0", "path")) {
                Stream<String> words = Stream.concat(Stream.of(command.split(" ")), Stream.of(recording));
                Main.run(cache, Writer.nullWriter(), Writer.nullWriter(), words.toArray(String[]::new));
            }
        }
    }
}
