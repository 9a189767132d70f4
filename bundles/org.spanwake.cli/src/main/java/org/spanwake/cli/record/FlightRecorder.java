package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.io.file.PathUtils;
import org.spanwake.engine.internal.text.Words;

/**
 * Implements {@code --snapshot-on-slow}: saves a snapshot of the buffers when a request is slow, waits for the hold-off
 * time, and repeats until the disk limit is reached.
 *
 * <p>The buffers are copied one after another. So the tracer is paused for the copy, or on a large host the last
 * buffers would have lost the slow request by their turn.
 */
final class FlightRecorder {
    /** How far cgroups.csv reaches back from each snapshot. */
    private static final Duration LIMITS_KEPT = Duration.ofMinutes(5);

    /** Room for a snapshot's metadata, which a tracer's maximum size leaves out. */
    private static final long RESERVE = 1 << 20;

    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT);

    private final Path output;
    private final Duration holdOff;
    private final long maxBytes;
    private final Tracer tracer;
    private final SpanRings rings;
    private final CgroupSampler cgroupSampler;
    private final Consumer<String> say;
    private boolean armed;
    private long armAt = System.nanoTime();
    private int snapshots;
    private long largestSnapshotBytes;
    private boolean full;

    FlightRecorder(
            Path output,
            Duration holdOff,
            long maxBytes,
            Tracer tracer,
            SpanRings rings,
            CgroupSampler cgroupSampler,
            Consumer<String> say) {
        this.output = output;
        this.holdOff = holdOff;
        this.maxBytes = maxBytes;
        this.tracer = tracer;
        this.rings = rings;
        this.cgroupSampler = cgroupSampler;
        this.say = say;
    }

    void begin() throws IOException {
        if (tracer.snapshotBytes() + RESERVE > maxBytes) {
            say.accept("a snapshot can take " + Words.size(tracer.snapshotBytes()) + ", so --max-disk ("
                    + Words.size(maxBytes) + ") may cut off its oldest events");
        }
        step();
    }

    /**
     * Polls once: saves a snapshot if a request was slow, or looks for one again after the hold-off time. Returns false
     * once there is no room for another snapshot.
     */
    boolean step() throws IOException {
        cgroupSampler.keepLast(LIMITS_KEPT);
        if (armed && (rings.sawSlowRequest() || tracer.sawSlowRequest())) {
            armed = false;
            save();
            tracer.watchForSlowRequest(false);
            armAt = System.nanoTime() + holdOff.toNanos();
        } else if (!armed && !full && System.nanoTime() - armAt >= 0) {
            rings.forgetSlowRequests();
            tracer.watchForSlowRequest(true);
            armed = true;
        }
        return !full;
    }

    /**
     * Polls a last time after a short pause: the command's last request may be the slow one, and word of it takes a
     * moment to come. Returns how many snapshots there are.
     */
    int finish() throws IOException {
        if (armed) {
            Recorder.pause(300);
            step();
        }
        return snapshots;
    }

    private void save() throws IOException {
        long usedBefore = diskUsage();
        // LTTng names the snapshot's folder, and the tracer gets the room that the rings have left.
        Path spans = Files.createTempDirectory(output, "rings");
        try {
            tracer.pause();
            rings.snapshot(spans);
            cgroupSampler.sample(false);
            cgroupSampler.write(output);
            long room = Math.max(1, maxBytes - diskUsage() - RESERVE);
            Optional<Path> saved =
                    tracer.snapshot(room, output.resolve("slow-" + TIME.format(LocalDateTime.now()) + "-" + snapshots));
            if (saved.isPresent()) {
                SpanRings.move(spans, saved.get());
                snapshots++;
                long size = diskUsage() - usedBefore;
                largestSnapshotBytes = Math.max(largestSnapshotBytes, size);
                say.accept("a request was slow: saved " + saved.get() + " (" + Words.size(size)
                        + (room < tracer.snapshotBytes() ? ", perhaps cut to fit --max-disk)" : ")"));
            }
            full = saved.isEmpty() || diskUsage() + largestSnapshotBytes > maxBytes;
        } finally {
            PathUtils.deleteDirectory(spans);
        }
        if (full) {
            say.accept("another snapshot would exceed --max-disk (" + Words.size(maxBytes)
                    + "), so the recording ends. Give a larger one, or a smaller --buffer-size.");
        } else {
            tracer.resume();
            rings.resumed();
        }
    }

    private long diskUsage() throws IOException {
        return PathUtils.sizeOfDirectory(output);
    }
}
