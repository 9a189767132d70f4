package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** Cuts a recording into chunks of a fixed length. Each is an ordinary recording, and in a row they read as one. */
public final class Rotation {
    /** A chunk's folder has this name, and then its number. */
    public static final String PREFIX = "chunk-";

    /** Takes the chunks, and deletes each when it has done with it. */
    public interface Reader {
        void accept(Path chunk, boolean isLast);

        /** Whether it still wants chunks. */
        boolean isOpen();
    }

    /** @param mostChunks with so many on the disk, new ones are dropped, so that a stuck reader cannot fill it */
    public record Settings(Duration period, long mostChunks, Reader reader) {}

    private final Path folder;
    private final Settings settings;
    private final Tracer tracer;
    private final SpanRings rings;
    private final CgroupSampler cgroupSampler;
    private long due;
    private long chunks;

    Rotation(Path folder, Settings settings, Tracer tracer, SpanRings rings, CgroupSampler cgroupSampler) {
        this.folder = folder;
        this.settings = settings;
        this.tracer = tracer;
        this.rings = rings;
        this.cgroupSampler = cgroupSampler;
        due = System.nanoTime() + settings.period.toNanos();
    }

    /** Ends a chunk if that is due. Returns whether the reader wants more. */
    boolean step() throws IOException {
        if (System.nanoTime() - due >= 0 && settings.reader.isOpen()) {
            due = System.nanoTime() + settings.period.toNanos();
            cut(false);
            tracer.dumpState();
        }
        return settings.reader.isOpen();
    }

    void finish() throws IOException {
        rings.stop();
        if (settings.reader.isOpen()) {
            cut(true);
        }
    }

    private void cut(boolean isLast) throws IOException {
        boolean hasRoom = chunksOnDisk() < settings.mostChunks;
        Path chunk = folder.resolve(PREFIX + chunks++);
        tracer.rotate(chunk);
        rings.rotate(chunk);
        cgroupSampler.rotate(chunk);
        if (hasRoom || isLast) {
            settings.reader.accept(chunk, isLast);
        } else {
            PathUtils.deleteDirectory(chunk);
        }
    }

    private long chunksOnDisk() throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(entry -> String.valueOf(entry.getFileName()).startsWith(PREFIX))
                    .count();
        }
    }
}
