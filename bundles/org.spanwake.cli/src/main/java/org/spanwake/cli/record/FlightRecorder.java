package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.spanwake.engine.internal.text.Words;

/**
 * Implements {@code --snapshot-on-slow}: saves a snapshot of the ring buffers when a request is slow, waits for the
 * hold-off time, and repeats until the disk limit is reached. {@link SessionCommands#bell()} explains how it learns of
 * a slow request.
 */
final class FlightRecorder implements AutoCloseable {
    /** How far cgroups.csv reaches back from each snapshot. */
    private static final Duration LIMITS_KEPT = Duration.ofMinutes(5);

    /** Room for a snapshot's metadata, which LTTng's maximum size leaves out. */
    private static final long RESERVE = 1 << 20;

    private final Options options;
    private final Options.Flight flight;
    private final SessionCommands commands;
    private final CgroupSampler cgroupSampler;
    private final Consumer<String> say;
    private final Path bellFolder = Files.createTempDirectory("spanwake-bell");
    private boolean armed;
    private long armAt = System.nanoTime();
    private int snapshots;
    private long largestSnapshotBytes;
    private boolean full;

    FlightRecorder(
            Options options,
            Options.Flight flight,
            SessionCommands commands,
            CgroupSampler cgroupSampler,
            Consumer<String> say)
            throws IOException {
        this.options = options;
        this.flight = flight;
        this.commands = commands;
        this.cgroupSampler = cgroupSampler;
        this.say = say;
    }

    List<List<String>> setUp() {
        return commands.makeBell(bellFolder);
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
    void finish() throws IOException {
        if (armed) {
            Recorder.pause(300);
            step();
        }
    }

    private void save() throws IOException {
        List<Path> before = folders();
        cgroupSampler.sample(false);
        cgroupSampler.write(options.output());
        long usedBefore = diskUsage();
        if (options.kernel()) {
            Lttng.run(commands.stateDump());
        }
        Lttng.Result result = Lttng.attempt(commands.snapshot(Math.max(1, flight.maxBytes() - usedBefore - RESERVE)));
        if (!result.ok() && !result.output().contains("size")) {
            throw new IOException("the snapshot failed: " + result.output().strip());
        }
        for (Path folder : folders()) {
            if (result.ok() && !before.contains(folder)) {
                snapshots++;
                say.accept("a request was slow: saved " + folder + " (" + Words.size(diskUsage() - usedBefore) + ")");
            }
        }
        largestSnapshotBytes = Math.max(largestSnapshotBytes, diskUsage() - usedBefore);
        full = !result.ok() || diskUsage() + largestSnapshotBytes > flight.maxBytes();
        if (full) {
            say.accept("another snapshot would exceed --max-disk (" + Words.size(flight.maxBytes())
                    + "), so the recording ends. Give a larger one, or a smaller --buffer-size.");
        }
    }

    private long diskUsage() throws IOException {
        return PathUtils.sizeOfDirectory(options.output());
    }

    private List<Path> folders() throws IOException {
        try (Stream<Path> entries = Files.list(options.output())) {
            return entries.filter(Files::isDirectory).toList();
        }
    }

    int snapshots() {
        return snapshots;
    }

    @Override
    public void close() throws IOException {
        PathUtils.deleteDirectory(bellFolder);
    }
}
