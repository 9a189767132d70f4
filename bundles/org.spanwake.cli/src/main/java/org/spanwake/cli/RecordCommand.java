package org.spanwake.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.spanwake.cli.record.Account;
import org.spanwake.cli.record.Options;
import org.spanwake.cli.record.Profile;
import org.spanwake.cli.record.Recorder;
import org.spanwake.cli.record.TracerKind;
import org.spanwake.cli.record.Units;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.text.Words;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code spanwake record}: makes a recording with {@link Recorder}, then prints its summary. */
@Command(
        name = "record",
        description = "Records a command, or what is already running, and prints the summary."
                + " Exits with the command's status.",
        showEndOfOptionsDelimiterInUsageHelp = true,
        sortOptions = false,
        footer = {
            "%nExamples:",
            "  sudo spanwake record -o incident -- java -jar service.jar",
            "  sudo spanwake record -o incident --pid 1234 --duration 30s",
            "  sudo spanwake record -o incident --snapshot-on-slow 400ms"
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class RecordCommand implements Callable<Integer> {
    @CommandLine.ParentCommand
    Main main;

    private CommandLine.Model.CommandSpec spec;

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "DIR",
            description = "A new or empty folder for the recording.")
    Path output;

    @Option(
            names = {"-d", "--duration"},
            paramLabel = "TIME",
            converter = Time.class,
            description = "End the recording after this long, as in 30s. A command goes on.")
    @Nullable
    Duration duration;

    @Option(
            names = {"-p", "--pid"},
            paramLabel = "PID",
            description = "Take spans only from this running service or container, and end when it does.")
    @Nullable
    Long pid;

    @Option(
            names = {"-u", "--user"},
            paramLabel = "USER",
            description = "Run the command as this user, not as root.")
    @Nullable
    String user;

    @Option(
            names = "--tracer",
            paramLabel = "NAME",
            description = "lttng, or tracefs, which is the kernel's own (default: lttng if it is ready).")
    @Nullable
    TracerKind tracer;

    @Option(
            names = "--profile",
            paramLabel = "NAME",
            split = ",",
            description = "syscalls adds all system calls and open files; io adds these and more block events.")
    List<Profile> profiles = new ArrayList<>();

    @Option(
            names = "--buffer-size",
            paramLabel = "SIZE",
            converter = Size.class,
            description = "The kernel's buffer for each CPU (default: 64M, or 16M for snapshots, as memory allows).")
    @Nullable
    Long bufferBytes;

    @Option(
            names = "--snapshot-on-slow",
            paramLabel = "TIME",
            converter = Time.class,
            description = "Keep only ring buffers, and save them when a request takes longer than this.")
    @Nullable
    Duration slow;

    @Option(
            names = "--hold-off",
            paramLabel = "TIME",
            converter = Time.class,
            description = "The least time between two snapshots (default: 10s).")
    Duration holdOff = Duration.ofSeconds(10);

    @Option(
            names = "--max-disk",
            paramLabel = "SIZE",
            converter = Size.class,
            description = "End the recording before the snapshots exceed this (default: 2G, or more on a large host).")
    @Nullable
    Long maxBytes;

    @Option(names = "--unsampled", description = "Have the command emit for unsampled spans too.")
    boolean unsampled;

    @Option(names = "--no-agent", description = "Do not add the emitters to the command's JVMs and Pythons.")
    boolean noAgent;

    @Option(names = "--no-stacks", description = "Do not run JFR in the JVMs of the command or of --pid.")
    boolean noStacks;

    @Option(names = "--no-kernel", description = "Record sync events alone, to try an emitter. Needs no root.")
    boolean noKernel;

    @Option(names = "--no-summary", description = "Do not analyse the recording on this machine.")
    boolean noSummary;

    @Option(names = "--dry-run", description = "Print the tracer's commands, and run nothing.")
    boolean dryRun;

    @Parameters(paramLabel = "COMMAND", description = "What to run. Without one, records until Ctrl-C.")
    List<String> command = new ArrayList<>();

    /** Stops parsing options at the traced command, so that its options are never taken for Spanwake's. */
    @CommandLine.Spec
    void setSpec(CommandLine.Model.CommandSpec commandSpec) {
        spec = commandSpec;
        commandSpec.parser().stopAtPositional(true);
    }

    @Override
    public Integer call() throws IOException {
        requires("--hold-off", slow != null, "--snapshot-on-slow");
        requires("--max-disk", slow != null, "--snapshot-on-slow");
        requires("--unsampled", !command.isEmpty(), "a command; a running JVM needs -Dspanwake.unsampled=true");
        requires("--user", !command.isEmpty(), "a command");
        Path folder = output.toAbsolutePath().normalize();
        Options.Flight flight = slow == null ? null : new Options.Flight(slow, holdOff, maxBytes);
        Recorder recorder = new Recorder(
                new Options(
                        folder,
                        tracer != null ? tracer : TracerKind.choose(!noKernel, this::say),
                        command,
                        pid,
                        user == null ? null : Account.of(user),
                        duration,
                        Set.copyOf(profiles),
                        bufferBytes,
                        !noKernel,
                        !noAgent,
                        unsampled,
                        !noStacks,
                        flight),
                this::say);
        if (dryRun) {
            main.out.append(String.join("\n", recorder.script())).append('\n').flush();
            return 0;
        }
        int status;
        try {
            status = switch (recorder.record()) {
                case SPANS -> summarize(folder);
                // A summary would fail, and the recorder has said why.
                case NO_SYNC_EVENT -> noKernel || noSummary ? 0 : Main.FAILED;
                case NO_SNAPSHOT -> 0;
            };
        } catch (IOException e) {
            say(InputException.describe(e));
            recorder.awaitCommand();
            return Main.FAILED;
        }
        return recorder.awaitCommand().orElse(status);
    }

    private int summarize(Path folder) {
        if (noKernel || noSummary) {
            say(noKernel ? "without the kernel there is no summary" : "next: spanwake summary " + folder);
            return 0;
        }
        return spec.parent().commandLine().execute("summary", folder.toString());
    }

    private void requires(String option, boolean met, String other) {
        if (!met && spec.commandLine().getParseResult().hasMatchedOption(option)) {
            throw new CommandLine.ParameterException(spec.commandLine(), option + " needs " + other + ".");
        }
    }

    private void say(String message) {
        ("spanwake: " + message).lines().forEach(line -> main.err.println(Words.printable(line)));
    }

    /** Parses a duration such as {@code 400ms}. */
    static final class Time implements CommandLine.ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            return Output.parse(text, Units::duration);
        }
    }

    /** Parses a size such as {@code 64M}. */
    static final class Size implements CommandLine.ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return Output.parse(text, Units::size);
        }
    }
}
