package org.spanwake.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.spanwake.cli.record.Account;
import org.spanwake.cli.record.Options;
import org.spanwake.cli.record.Profile;
import org.spanwake.cli.record.TracerKind;
import org.spanwake.cli.record.Units;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that say what to record and how, which {@code record} and {@code watch} share. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class RecordOptions {
    private CommandLine.Model.CommandSpec spec;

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
            description = "Take spans only from this running service or container.")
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

    @Option(names = "--unsampled", description = "Have the command emit for unsampled spans too.")
    boolean unsampled;

    @Option(names = "--no-agent", description = "Do not add the emitters to the command's JVMs and Pythons.")
    boolean noAgent;

    @Option(names = "--no-stacks", description = "Do not run JFR in the JVMs of the command or of --pid.")
    boolean noStacks;

    @Option(names = "--no-kernel", description = "Record sync events alone, to try an emitter. Needs no root.")
    boolean noKernel;

    @Option(names = "--dry-run", description = "Print the tracer's commands, and run nothing.")
    boolean dryRun;

    @Parameters(paramLabel = "COMMAND", description = "What to run. Without one, it goes on until Ctrl-C.")
    List<String> command = new ArrayList<>();

    /** Stops parsing options at the traced command, so that its options are never taken for Spanwake's. */
    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    void setSpec(CommandLine.Model.CommandSpec commandSpec) {
        spec = commandSpec;
        commandSpec.parser().stopAtPositional(true);
    }

    /** Refuses options that make no sense together. */
    void check() {
        requires("--unsampled", !command.isEmpty(), "a command; a running JVM needs -Dspanwake.unsampled=true");
        requires("--user", !command.isEmpty(), "a command");
    }

    Options settings(Path folder, Options.@Nullable Flight flight, Consumer<String> say) throws IOException {
        return new Options(
                folder,
                tracer != null ? tracer : TracerKind.choose(!noKernel, say),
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
                flight);
    }

    /** Refuses an option of the subcommand if it is given and its condition is not met. */
    void requires(String option, boolean met, String other) {
        if (!met && spec.commandLine().getParseResult().hasMatchedOption(option)) {
            throw new CommandLine.ParameterException(spec.commandLine(), option + " needs " + other + ".");
        }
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
