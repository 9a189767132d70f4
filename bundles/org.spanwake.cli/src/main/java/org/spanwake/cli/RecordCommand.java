package org.spanwake.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.spanwake.cli.record.Options;
import org.spanwake.cli.record.Recorder;
import org.spanwake.engine.internal.io.InputException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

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

    @CommandLine.Spec
    CommandLine.Model.CommandSpec spec;

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "DIR",
            description = "A new or empty folder for the recording.")
    Path output;

    @CommandLine.Mixin
    RecordOptions recording = new RecordOptions();

    @Option(
            names = "--snapshot-on-slow",
            paramLabel = "TIME",
            converter = RecordOptions.Time.class,
            description = "Keep only ring buffers, and save them when a request takes longer than this.")
    @Nullable
    Duration slow;

    @Option(
            names = "--hold-off",
            paramLabel = "TIME",
            converter = RecordOptions.Time.class,
            description = "The least time between two snapshots (default: 10s).")
    Duration holdOff = Duration.ofSeconds(10);

    @Option(
            names = "--max-disk",
            paramLabel = "SIZE",
            converter = RecordOptions.Size.class,
            description = "End the recording before the snapshots exceed this (default: 2G, or more on a large host).")
    @Nullable
    Long maxBytes;

    @Option(names = "--no-summary", description = "Do not analyse the recording on this machine.")
    boolean noSummary;

    @Override
    public Integer call() throws IOException {
        recording.requires("--hold-off", slow != null, "--snapshot-on-slow");
        recording.requires("--max-disk", slow != null, "--snapshot-on-slow");
        recording.check();
        Path folder = output.toAbsolutePath().normalize();
        Options.Flight flight = slow == null ? null : new Options.Flight(slow, holdOff, maxBytes);
        Recorder recorder = new Recorder(recording.settings(folder, flight, main::say), null, main::say);
        if (recording.dryRun) {
            main.out.append(String.join("\n", recorder.script())).append('\n').flush();
            return 0;
        }
        int status;
        try {
            status = switch (recorder.record()) {
                case SPANS -> summarize(folder);
                // A summary would fail, and the recorder has said why.
                case NO_SYNC_EVENT -> recording.noKernel || noSummary ? 0 : Main.FAILED;
                case NOTHING -> 0;
            };
        } catch (IOException e) {
            main.say(InputException.describe(e));
            recorder.awaitCommand(main::say);
            return Main.FAILED;
        }
        return recorder.awaitCommand(main::say).orElse(status);
    }

    private int summarize(Path folder) {
        if (recording.noKernel || noSummary) {
            main.say(
                    recording.noKernel ? "without the kernel there is no summary" : "next: spanwake summary " + folder);
            return 0;
        }
        return spec.parent().commandLine().execute("summary", folder.toString());
    }
}
