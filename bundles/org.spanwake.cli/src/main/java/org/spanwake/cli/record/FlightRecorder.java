package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.io.function.IOConsumer;
import org.spanwake.engine.internal.model.Pause;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.text.Words;

/**
 * Implements {@code --snapshot-on-slow}: saves a snapshot of the ring buffers when a request is slow, waits for the
 * hold-off time, and repeats until the disk limit is reached. {@link SessionCommands#bell()} explains how it learns of
 * a slow request.
 *
 * <p>LTTng copies one ring after another, user space last. So tracing is stopped for the copy, or on a large host the
 * last rings would have lost the slow request by their turn. Later snapshots list these pauses, for the analysis.
 */
final class FlightRecorder implements AutoCloseable {
    /** How far cgroups.csv reaches back from each snapshot. */
    private static final Duration LIMITS_KEPT = Duration.ofMinutes(5);

    /** Room for a snapshot's metadata, which LTTng's maximum size leaves out. */
    private static final long RESERVE = 1 << 20;

    private final Options options;
    private final Options.Flight flight;
    private final Buffers buffers;
    private final long maxBytes;
    private final UserSpaceCheck check;
    private final SessionCommands commands;
    private final CgroupSampler cgroupSampler;
    private final Consumer<String> say;
    private final Path bellFolder = Files.createTempDirectory("spanwake-bell");
    private final List<Pause> pauses = new ArrayList<>();
    private boolean armed;
    private long armAt = System.nanoTime();
    private final List<Path> snapshots = new ArrayList<>();
    private long largestSnapshotBytes;
    private boolean full;

    FlightRecorder(
            Options options,
            Options.Flight flight,
            Buffers buffers,
            SessionCommands commands,
            CgroupSampler cgroupSampler,
            Consumer<String> say)
            throws IOException {
        this.options = options;
        this.flight = flight;
        this.buffers = buffers;
        maxBytes = buffers.maxDisk(flight);
        check = new UserSpaceCheck(options, buffers, say);
        this.commands = commands;
        this.cgroupSampler = cgroupSampler;
        this.say = say;
    }

    List<List<String>> setUp() {
        return commands.makeBell(bellFolder);
    }

    /** Begins to wait. Fails now, not at the first slow request, if a running service has got no buffers. */
    void begin() throws IOException {
        if (buffers.snapshot() + RESERVE > maxBytes) {
            say.accept("a snapshot can take " + Words.size(buffers.snapshot()) + ", so --max-disk ("
                    + Words.size(maxBytes) + ") may cut off its oldest events");
        }
        if (options.command().isEmpty()) {
            trySnapshot(check::requireBuffers);
        }
        step();
    }

    /**
     * Polls once: saves a snapshot if the trigger has fired, or sets the trigger again after the hold-off time. Returns
     * false once there is no room for another snapshot.
     */
    boolean step() throws IOException {
        cgroupSampler.keepLast(LIMITS_KEPT);
        if (armed && !PathUtils.isEmptyDirectory(bellFolder)) {
            armed = false;
            save();
            Lttng.run(commands.disarm());
            armAt = System.nanoTime() + flight.holdOff().toNanos();
        } else if (!armed && !full && System.nanoTime() - armAt >= 0) {
            PathUtils.cleanDirectory(bellFolder);
            Lttng.run(commands.arm(flight));
            armed = true;
        }
        return !full;
    }

    /**
     * Polls a last time after a short pause: the command's last request may be the slow one, and the trigger takes a
     * moment to act.
     */
    Recorder.Outcome finish() throws IOException {
        if (armed) {
            Recorder.pause(300);
            step();
        }
        if (!snapshots.isEmpty()) {
            say.accept("snapshots: " + snapshots.size());
            return Recorder.Outcome.SPANS;
        }
        say.accept("no snapshot was saved");
        trySnapshot(snapshot -> {
            check.requireBuffers(snapshot);
            check.hasSyncEvents(snapshot);
        });
        return Recorder.Outcome.NO_SNAPSHOT;
    }

    /** Lets an action look at the newest quarter of the rings, in a snapshot that is deleted afterwards. */
    private void trySnapshot(IOConsumer<Path> action) throws IOException {
        Path trial = Files.createTempDirectory(options.output(), "trial");
        try {
            if (takeSnapshot(commands.trialSnapshot(Math.min(maxBytes, buffers.snapshot() / 4), trial))) {
                action.accept(folders(trial).stream().findFirst().orElse(trial));
            }
        } finally {
            PathUtils.deleteDirectory(trial);
        }
    }

    /** Runs a snapshot's command. Returns false if its maximum size is too small for any. */
    private static boolean takeSnapshot(List<String> command) throws IOException {
        Lttng.Result result = Lttng.attempt(command);
        if (!result.ok() && !result.output().contains("size")) {
            throw Lttng.failure(command, result);
        }
        return result.ok();
    }

    private void save() throws IOException {
        if (options.kernel()) {
            Lttng.run(commands.stateDump());
        }
        long stoppedAt = System.nanoTime();
        Lttng.run(commands.stop());
        cgroupSampler.sample(false);
        cgroupSampler.write(options.output());
        long usedBefore = diskUsage();
        long room = Math.max(1, maxBytes - usedBefore - RESERVE);
        boolean saved = takeSnapshot(commands.snapshot(room));
        long size = diskUsage() - usedBefore;
        for (Path folder : folders(options.output())) {
            if (saved && !snapshots.contains(folder)) {
                snapshots.add(folder);
                notePauses(folder);
                say.accept("a request was slow: saved " + folder + " (" + Words.size(size)
                        + (room < buffers.snapshot() ? ", perhaps cut to fit --max-disk)" : ")"));
                check.requireBuffers(folder);
            }
        }
        largestSnapshotBytes = Math.max(largestSnapshotBytes, size);
        full = !saved || diskUsage() + largestSnapshotBytes > maxBytes;
        if (full) {
            say.accept("another snapshot would exceed --max-disk (" + Words.size(maxBytes)
                    + "), so the recording ends. Give a larger one, or a smaller --buffer-size.");
        } else {
            Lttng.run(commands.start());
            pauses.add(new Pause(stoppedAt, System.nanoTime()));
        }
    }

    /** Lists the pauses so far in each trace of a snapshot, whose rings may reach back over them. */
    private void notePauses(Path snapshot) throws IOException {
        if (!pauses.isEmpty()) {
            try (Stream<Path> below = Files.walk(snapshot)) {
                IOConsumer.forEach(below.filter(Pipeline::isTrace).toList(), trace -> Pause.write(pauses, trace));
            }
        }
    }

    private long diskUsage() throws IOException {
        return PathUtils.sizeOfDirectory(options.output());
    }

    private static List<Path> folders(Path parent) throws IOException {
        try (Stream<Path> entries = Files.list(parent)) {
            return entries.filter(Files::isDirectory).toList();
        }
    }

    @Override
    public void close() throws IOException {
        PathUtils.deleteDirectory(bellFolder);
    }
}
