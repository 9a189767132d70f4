package org.spanwake.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import org.spanwake.engine.internal.recording.RecordingException;
import org.spanwake.engine.internal.text.Words;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point. Exits with 0, with 1 for a failed analysis or check, or with 2 for wrong usage. */
@Command(
        name = "spanwake",
        description = "Tells why requests were slow, from LTTng kernel traces and span sync events.",
        scope = CommandLine.ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        usageHelpAutoWidth = true,
        versionProvider = Main.Version.class,
        subcommands = {
            SummaryCommand.class,
            SpansCommand.class,
            PathCommand.class,
            SyscallsCommand.class,
            CheckCommand.class, ExportCommand.class, CompareCommand.class
        },
        footer = "%nIn a checkout, ./spanwake open [PATH...] shows a recording in Trace Compass,%n"
                + "and ./spanwake install DIR adds the plugin to a Trace Compass of your own.")
public final class Main {
    static final int FAILED = 1;

    /** Where data goes. Unlike a {@link PrintWriter}, it reports a full disk or a closed pipe. */
    final Writer out;

    final PrintWriter err;
    final boolean showsProgress;

    private Main(Writer out, PrintWriter err, boolean showsProgress) {
        this.out = out;
        this.err = err;
        this.showsProgress = showsProgress;
    }

    public static void main(String[] arguments) {
        Writer out = new BufferedWriter(
                new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), StandardCharsets.UTF_8), 1 << 16);
        System.exit(new Main(out, new PrintWriter(System.err, true, StandardCharsets.UTF_8), System.console() != null)
                .execute(arguments));
    }

    static int run(Writer out, Writer err, String... arguments) {
        return new Main(out, new PrintWriter(err, true), false).execute(arguments);
    }

    private int execute(String... arguments) {
        try {
            return new CommandLine(this)
                    .setOut(new PrintWriter(out, true))
                    .setErr(err)
                    .setCaseInsensitiveEnumValuesAllowed(true)
                    .setExpandAtFiles(false)
                    .setExecutionExceptionHandler((failure, command, parsed) -> fail(failure))
                    .execute(arguments);
        } catch (OutOfMemoryError e) {
            return fail(e);
        }
    }

    private int fail(Throwable failure) {
        String message;
        if (failure instanceof IOException io) {
            message = RecordingException.describe(io);
        } else if (failure instanceof OutOfMemoryError) {
            message = "the recording does not fit in " + (Runtime.getRuntime().maxMemory() >> 20)
                    + " MiB of memory. Allow more, as in SPANWAKE_JAVA_OPTS=-Xmx16g, or record for less long.";
        } else {
            StackTraceElement[] trace = failure.getStackTrace();
            message =
                    "internal error: " + failure + (trace.length == 0 ? "" : " at " + trace[0]) + ". Please report it.";
        }
        // The reader of a pipe, such as head, has seen all that it wants.
        if (!message.equals("Broken pipe")) {
            ("spanwake: " + message).lines().forEach(line -> err.println(Words.printable(line)));
        }
        return FAILED;
    }

    /** Takes the version from the jar's manifest. */
    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "spanwake " + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)")
            };
        }
    }
}
