package org.spanwake.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.output.OutputFile;
import org.spanwake.engine.internal.text.Words;
import picocli.CommandLine;

/** Writes the results, progress and warnings of subcommands. A null file means standard output. */
final class Output {

    private static final Set<String> STANDARD_OUTPUT = Set.of("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1");

    private Output() {}

    /** The file that an option names, or null if that is standard output. */
    static @Nullable Path fileOrNull(@Nullable Path file) {
        return file == null || STANDARD_OUTPUT.contains(file.toString()) ? null : file;
    }

    static ProgressLine progress(Main main) {
        return new ProgressLine(main.showsProgress ? main.err : new PrintWriter(Writer.nullWriter()));
    }

    static void write(Main main, @Nullable Path file, OutputFile.Content content) throws IOException {
        if (file != null) {
            OutputFile.write(file, content);
        } else {
            content.writeTo(main.out);
            main.out.flush();
        }
    }

    /** Prints warnings to standard error. Call it after writing the result, so that they do not scroll away. */
    static void warn(Main main, List<String> warnings) {
        for (String warning : warnings) {
            main.err.println("warning: " + Words.printable(warning));
        }
    }

    /** Parses an option's value, and turns a failure into a usage error. */
    static <T> T parse(String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new CommandLine.TypeConversionException(e.getMessage());
        }
    }
}
