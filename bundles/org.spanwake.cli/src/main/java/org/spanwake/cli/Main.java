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
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.io.Failures;
import org.spanwake.engine.internal.pipeline.IndexFolder;
import org.spanwake.engine.internal.text.Words;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/**
 * The entry point of the command line. Exits with 0 on success, 1 for a failed analysis or check, or 2 for wrong usage.
 */
@Command(
        name = "spanwake",
        description = "Tells why requests were slow, from a kernel trace and the spans of a service.",
        scope = CommandLine.ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        usageHelpAutoWidth = true,
        versionProvider = Main.Version.class)
public final class Main {
    static final int FAILED = 1;

    private static final List<Class<?>> SUBCOMMANDS = List.of(
            RecordCommand.class,
            WatchCommand.class,
            SummaryCommand.class,
            OpenCommand.class,
            SpansCommand.class,
            PathCommand.class,
            SyscallsCommand.class,
            CheckCommand.class,
            ExportCommand.class,
            CompareCommand.class,
            InstallCommand.class,
            CompletionCommand.class);

    /** The subcommands that use other subcommands, and so need all of them registered. */
    private static final Set<Class<?>> NEED_ALL = Set.of(RecordCommand.class, CompletionCommand.class);

    /** The writer for results. Unlike a {@link PrintWriter}, it reports a full disk or a closed pipe. */
    final Writer out;

    final PrintWriter err;
    final boolean showsProgress;

    /** The folder in which indexes are cached, or null if none is kept. */
    final @Nullable IndexFolder cache;

    @CommandLine.Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    CommandLine.Model.CommandSpec spec;

    private Main(Writer out, PrintWriter err, boolean showsProgress, @Nullable IndexFolder cache) {
        this.cache = cache;
        this.out = out;
        this.err = err;
        this.showsProgress = showsProgress;
    }

    public static void main(String[] arguments) {
        Writer out = new BufferedWriter(
                new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), StandardCharsets.UTF_8), 1 << 16);
        System.exit(new Main(out, new PrintWriter(System.err, true, StandardCharsets.UTF_8), isTerminal(2), userCache())
                .execute(arguments));
    }

    /** Whether a descriptor is a terminal. {@code System.console()} only covers standard input and output together. */
    static boolean isTerminal(int descriptor) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString()
                    .matches("/dev/(pts/|tty).*");
        } catch (IOException notLinux) {
            return System.console() != null;
        }
    }

    private static @Nullable IndexFolder userCache() {
        Path base = Path.of(System.getenv().getOrDefault("XDG_CACHE_HOME", ""));
        base = base.isAbsolute()
                ? base
                : Path.of(System.getenv().getOrDefault("HOME", System.getProperty("user.home")), ".cache");
        return base.isAbsolute() ? new IndexFolder(base.resolve("spanwake")) : null;
    }

    static int run(Writer out, Writer err, String... arguments) {
        return run(null, out, err, arguments);
    }

    static int run(@Nullable IndexFolder cache, Writer out, Writer err, String... arguments) {
        return new Main(out, new PrintWriter(err, true), false, cache).execute(arguments);
    }

    /**
     * Builds the parser, if possible with only the subcommand that is named. Scanning the options of all subcommands
     * would take picocli a good part of a short run.
     */
    private CommandLine commandLine(String... arguments) {
        List<Class<?>> named = SUBCOMMANDS.stream()
                .filter(type -> arguments.length > 0
                        && !NEED_ALL.contains(type)
                        && type.getAnnotation(Command.class).name().equals(arguments[0]))
                .toList();
        CommandLine line = new CommandLine(this);
        (named.isEmpty() ? SUBCOMMANDS : named).forEach(line::addSubcommand);
        return line;
    }

    private int execute(String... arguments) {
        try {
            return commandLine(arguments)
                    .setOut(new PrintWriter(out, true))
                    .setErr(err)
                    .setCaseInsensitiveEnumValuesAllowed(true)
                    .setExpandAtFiles(false)
                    .setExecutionExceptionHandler((failure, command, parsed) -> fail(failure))
                    .execute(arguments);
        } catch (VirtualMachineError e) {
            return fail(e);
        }
    }

    private int fail(Throwable failure) {
        String message = Failures.describe(failure);
        // A broken pipe needs no message: the reader, such as head, has seen all that it wants.
        if (!message.equals("Broken pipe")) {
            say(message);
        }
        return FAILED;
    }

    /** The parser of the subcommand that is running, for a usage error. */
    CommandLine subcommand() {
        return spec.commandLine().getParseResult().subcommand().commandSpec().commandLine();
    }

    /** Prints a message of Spanwake's own to standard error. */
    void say(String message) {
        ("spanwake: " + message).lines().forEach(line -> err.println(Words.printable(line)));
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
