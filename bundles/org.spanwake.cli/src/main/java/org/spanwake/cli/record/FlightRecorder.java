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

/** Saves a snapshot when a request is slow, then holds off, until the disk cap is reached. */
final class FlightRecorder implements AutoCloseable {
    /** How far cgroups.csv reaches back from each snapshot. */
    private static final Duration LIMITS_KEPT = Duration.ofMinutes(5);

    /** Room for a snapshot's metadata, which LTTng's maximum size leaves out. */
    private static final long RESERVE = 1 << 20;

    private final Options options;
    private final Options.Flight flight;
    private final Plan plan;
    private final CgroupSampler limits;
    private final Consumer<String> say;
    private final Path bell = Files.createTempDirectory("spanwake-bell");
    private boolean armed;
    private long armAt = System.nanoTime();
    private int snapshots;
    private long largest;
    private boolean full;

    FlightRecorder(Options options, Options.Flight flight, Plan plan, CgroupSampler limits, Consumer<String> say)
            throws IOException {
        this.options = options;
        this.flight = flight;
        this.plan = plan;
        this.limits = limits;
        this.say = say;
    }

    List<List<String>> setUp() {
        return plan.makeBell(bell);
    }

    /** Does what is due. Returns false once there is no room for another snapshot. */
    boolean step() throws IOException {
        limits.keepLast(LIMITS_KEPT);
        if (armed && !PathUtils.isEmptyDirectory(bell)) {
            armed = false;
            save();
            Lttng.run(plan.disarm());
            armAt = System.nanoTime() + flight.holdOff().toNanos();
        } else if (!armed && !full && System.nanoTime() - armAt >= 0) {
            PathUtils.cleanDirectory(bell);
            Lttng.run(plan.arm(flight));
            armed = true;
        }
        return !full;
    }

    /** A command's last request may be the slow one, and its bell takes a moment. */
    void finish() throws IOException {
        if (armed) {
            Recorder.pause(300);
            step();
        }
    }

    private void save() throws IOException {
        List<Path> before = folders();
        limits.sample(false);
        limits.write(options.output());
        long used = used();
        if (options.kernel()) {
            Lttng.run(plan.stateDump());
        }
        Lttng.Result result = Lttng.attempt(plan.snapshot(Math.max(1, flight.maxBytes() - used - RESERVE)));
        if (!result.ok() && !result.output().contains("size")) {
            throw new IOException("the snapshot failed: " + result.output().strip());
        }
        for (Path folder : folders()) {
            if (result.ok() && !before.contains(folder)) {
                snapshots++;
                say.accept("a request was slow: saved " + folder + " (" + Words.size(used() - used) + ")");
            }
        }
        largest = Math.max(largest, used() - used);
        full = !result.ok() || used() + largest > flight.maxBytes();
        if (full) {
            say.accept("another snapshot would exceed --max-disk (" + Words.size(flight.maxBytes())
                    + "), so the recording ends. Give a larger one, or a smaller --buffer-size.");
        }
    }

    private long used() throws IOException {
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
        PathUtils.deleteDirectory(bell);
    }
}
