package org.spanwake.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.spanwake.cli.record.Interrupts;
import org.spanwake.cli.record.OwnProcess;
import org.spanwake.cli.record.Recorder;
import org.spanwake.cli.record.Rotation;
import org.spanwake.cli.watch.AnalysisProcess;
import org.spanwake.cli.watch.ArchiveFolder;
import org.spanwake.cli.watch.ChunkSource;
import org.spanwake.cli.watch.Destination;
import org.spanwake.cli.watch.Display;
import org.spanwake.cli.watch.JsonLines;
import org.spanwake.cli.watch.KeptWindows;
import org.spanwake.cli.watch.Metrics;
import org.spanwake.cli.watch.RecorderFeed;
import org.spanwake.cli.watch.Screen;
import org.spanwake.cli.watch.Watcher;
import org.spanwake.engine.internal.io.InputException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * {@code spanwake watch}: analyses a recording while it is made. To record, it runs itself a second time as the {@link
 * AnalysisProcess}.
 */
@Command(
        name = "watch",
        description = "Records and analyses without end: a screen like top's, or JSON lines if piped, and metrics"
                + " for Prometheus.",
        showEndOfOptionsDelimiterInUsageHelp = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        footer = {
            "%nExamples:",
            "  sudo spanwake watch --pid 1234",
            "  sudo spanwake watch -o kept --slow 400ms --to http://localhost:4318",
            "  spanwake watch --follow ~/lttng-traces"
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class WatchCommand implements Callable<Integer> {
    private static final String CHUNKS_OPTION = "--chunks-of-recorder";
    private static final Duration LEAST_WINDOW = Duration.ofSeconds(1);
    private static final int LOWEST_PRIORITY = 19;

    /** How many chunks may be on the disk, beyond those of the overlap. */
    private static final int SPARE_CHUNKS = 8;

    @CommandLine.ParentCommand
    Main main;

    @CommandLine.Spec
    CommandLine.Model.CommandSpec spec;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "DIR",
            description = "Keep the windows that had a slow request or a new finding here.")
    @Nullable
    Path output;

    @Option(
            names = "--max-disk",
            paramLabel = "SIZE",
            converter = RecordOptions.Size.class,
            description = "Delete the oldest kept windows to stay below this (default: 2G).")
    long maxBytes = 2L << 30;

    @Option(
            names = {"--slow", "--snapshot-on-slow"},
            paramLabel = "TIME",
            converter = RecordOptions.Time.class,
            description = "A request that takes longer is slow (default: twice its operation's usual slowest).")
    @Nullable
    Duration slow;

    @Option(
            names = "--hold-off",
            paramLabel = "TIME",
            converter = RecordOptions.Time.class,
            description = "The least time between two windows that are kept for slow requests alone.")
    Duration holdOff = Duration.ZERO;

    @Option(
            names = {"-w", "--window"},
            paramLabel = "TIME",
            converter = RecordOptions.Time.class,
            description = "The length of a window (default: 10s).")
    Duration window = Duration.ofSeconds(10);

    @Option(
            names = "--overlap",
            paramLabel = "TIME",
            converter = RecordOptions.Time.class,
            description = "How far a window may read back. A longer request is flagged (default: 30s).")
    Duration overlap = Duration.ofSeconds(30);

    @Option(
            names = "--follow",
            paramLabel = "DIR",
            description = "Do not record: read the chunks that LTTng's rotation or relay daemon puts here.")
    @Nullable
    Path follow;

    @Option(
            names = "--no-skip",
            description = "Do not skip windows to catch up. With --follow, also begin with the oldest chunk.")
    boolean noSkip;

    @Option(
            names = "--metrics",
            paramLabel = "[HOST:]PORT",
            converter = Address.class,
            defaultValue = "9478",
            description = "Where Prometheus can scrape (default: 127.0.0.1:${DEFAULT-VALUE}).")
    InetSocketAddress metricsAddress;

    @Option(names = "--no-metrics", description = "Serve no metrics.")
    boolean noMetrics;

    @Option(
            names = "--nice",
            paramLabel = "N",
            description = "The niceness of the analysis, from 0 to 19 (default: 10).")
    int niceness = 10;

    @Option(
            names = "--app-package",
            paramLabel = "NAME",
            split = ",",
            description = "A package of your application, whose frames are then the ones that are quoted.")
    List<String> packages = new ArrayList<>();

    @Option(names = CHUNKS_OPTION, hidden = true)
    @Nullable
    Path recordersChunks;

    @CommandLine.Mixin(name = "recording")
    RecordOptions recording = new RecordOptions();

    @CommandLine.Mixin
    ServerOptions serverOptions = new ServerOptions();

    @CommandLine.ArgGroup(exclusive = false, multiplicity = "0..*", heading = "%nFor each server:%n")
    List<WatchServer> servers = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        check();
        if (follow == null && recordersChunks == null) {
            return record();
        }
        try (Interrupts interrupts = new Interrupts()) {
            analyze(interrupts);
        }
        return 0;
    }

    private void check() {
        recording.check();
        recording.requires("--max-disk", output != null, "--output");
        recording.requires("--hold-off", output != null, "--output");

        recording.requires("--metrics", !noMetrics, "metrics, so leave out --no-metrics");
        recording.requires("--window", window.compareTo(LEAST_WINDOW) >= 0, "at least 1s");
        recording.requires("--window", follow == null, "a recording of its own; with --follow, each chunk is a window");
        recording.requires("--nice", niceness >= 0 && niceness <= LOWEST_PRIORITY, "a number from 0 to 19");
        recording.requires("--follow", recording.command.isEmpty(), "no command, since it records nothing");
        for (CommandLine.Model.OptionSpec option :
                requireNonNull(spec.mixins().get("recording")).options()) {
            boolean isAboutRecording =
                    !option.usageHelp() && !option.longestName().equals("--duration");
            recording.requires(
                    option.longestName(), follow == null || !isAboutRecording, "a recording of its own, not --follow");
        }
        boolean wantsCalls = servers.stream().anyMatch(server -> server.protocol == WatchServer.Protocol.BULK);
        if (wantsCalls && follow == null && recording.profiles.isEmpty()) {
            throw new CommandLine.ParameterException(spec.commandLine(), "--format bulk needs --profile syscalls.");
        } else if (servers.size() > 1 && System.getenv(ExportCommand.HEADER_VARIABLE) != null) {
            throw new CommandLine.ParameterException(
                    spec.commandLine(),
                    ExportCommand.HEADER_VARIABLE
                            + " would go to every server. Unset it, and give each its own --to-header.");
        } else if (follow != null && output != null && absolute(output).startsWith(absolute(follow))) {
            throw new CommandLine.ParameterException(
                    spec.commandLine(),
                    "--output is inside the folder of --follow, which is never changed. Choose another.");
        }
    }

    private static Path absolute(Path path) {
        return path.toAbsolutePath().normalize();
    }

    private int record() throws IOException {
        Path chunks = absolute(requireNonNullElse(output, Path.of(System.getProperty("java.io.tmpdir"))))
                .resolve(KeptWindows.WORK_PREFIX + UUID.randomUUID());
        if (recording.dryRun) {
            main.out
                    .append(String.join(
                            "\n", new Recorder(recording.settings(chunks, null, main::say), null, main::say).script()))
                    .append("\n# spanwake watch also cuts the recording into chunks, and analyses and deletes each\n")
                    .flush();
            return 0;
        }
        List<String> arguments =
                new ArrayList<>(spec.root().commandLine().getParseResult().originalArgs());
        arguments.add(arguments.indexOf(spec.name()) + 1, CHUNKS_OPTION + "=" + chunks);
        Recorder recorder = null;
        int status;
        try (AnalysisProcess analysis = new AnalysisProcess(Main.class, arguments, chunks)) {
            if (analysis.awaitReady()) {
                Rotation.Settings rotation =
                        new Rotation.Settings(window, overlap.dividedBy(window) + SPARE_CHUNKS, analysis);
                recorder = new Recorder(recording.settings(chunks, null, analysis::say), rotation, analysis::say);
                recorder.record();
            }
            status = analysis.finish();
        } catch (IOException e) {
            main.say(InputException.describe(e));
            status = Main.FAILED;
        }
        int commandStatus =
                recorder == null ? 0 : recorder.awaitCommand(main::say).orElse(0);
        return status != 0 ? status : commandStatus;
    }

    private void analyze(Interrupts interrupts) throws IOException {
        List<Destination> destinations = servers.stream()
                .map(server -> server.destination(serverOptions, main))
                .toList();
        long began = System.nanoTime();
        Duration duration = recording.duration;
        ChunkSource source = recordersChunks != null
                ? new RecorderFeed(recordersChunks, System.in)
                : new ArchiveFolder(
                        requireNonNull(follow),
                        noSkip,
                        () -> duration != null && System.nanoTime() - began >= duration.toNanos());
        try (Metrics metrics = new Metrics();
                KeptWindows kept = output == null ? null : new KeptWindows(absolute(output), maxBytes)) {
            String served = noMetrics ? "" : "; metrics are at " + metrics.serve(metricsAddress);
            Display display = main.showsProgress && Main.isTerminal(1)
                    ? new Screen(main.out, Screen.Size::ofTerminal)
                    : new JsonLines(main.out, main::say);
            Watcher watcher = new Watcher(
                    new Watcher.Settings(overlap, slow, holdOff, !noSkip, packages),
                    source,
                    new Watcher.Outputs(display, metrics, destinations, kept));
            if (recordersChunks != null) {
                // This also tells the recorder that it can begin.
                Files.createDirectory(
                        recordersChunks,
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwxrwx---")));
            }
            OwnProcess.rename();
            if (niceness > 0 && !OwnProcess.lowerPriority(niceness)) {
                display.say("the priority of the analysis could not be lowered. That needs the program renice.");
            }
            display.say("watching" + served);
            // A signal ends the recorder, which then sends its last chunk.
            watcher.run(() -> !source.isOwn() && interrupts.wasReceived());
            if (source instanceof RecorderFeed feed) {
                feed.cleanUp(display::say);
            }
        }
    }

    /** Parses {@code --metrics}. A port alone is on loopback. */
    static final class Address implements CommandLine.ITypeConverter<InetSocketAddress> {
        @Override
        public InetSocketAddress convert(String text) {
            Matcher parts = Pattern.compile("(?:(.+):)?(\\d{1,5})").matcher(text);
            InetSocketAddress address = parts.matches() && Integer.parseInt(parts.group(2)) <= 0xFFFF
                    ? new InetSocketAddress(
                            requireNonNullElse(parts.group(1), "127.0.0.1"), Integer.parseInt(parts.group(2)))
                    : null;
            if (address == null || address.isUnresolved()) {
                throw new CommandLine.TypeConversionException(
                        "'" + text + "' is no address. Give a port, or one such as 0.0.0.0:9478.");
            }
            return address;
        }
    }
}
