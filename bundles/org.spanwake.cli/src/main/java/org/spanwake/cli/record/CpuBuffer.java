package org.spanwake.cli.record;

import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.ftrace.BufferCounters;

/**
 * Takes the pages out of one CPU's buffer in a tracefs instance.
 *
 * <p>A read of an empty buffer waits for the next event, and Java cannot open a file in any other way. A reader that
 * waited would be woken by the events of its own waking, for ever. So this reads only pages that the buffer's counters
 * say are there, and only up to the events that were there when it began.
 */
final class CpuBuffer implements Closeable {
    /** More than any architecture's page. A read returns one page. */
    private static final int MAX_PAGE = 1 << 18;

    /** A record's header, and the fields that all events have. */
    private static final int LEAST_EVENT_BYTES = 12;

    interface PageSink {
        void accept(byte[] page, int length) throws IOException;
    }

    final int cpu;
    private final Path folder;
    private final RandomAccessFile stats;
    private @Nullable InputStream pages;

    CpuBuffer(int cpu, Path folder) throws IOException {
        this.cpu = cpu;
        this.folder = folder;
        stats = new RandomAccessFile(folder.resolve("stats").toFile(), "r");
    }

    BufferCounters counts() throws IOException {
        byte[] text = new byte[512];
        stats.seek(0);
        return BufferCounters.parse(new String(text, 0, Math.max(0, stats.read(text)), StandardCharsets.US_ASCII));
    }

    /** Hands over the pages of all events so far, in order. {@code page} is from {@link #newPage}. */
    void drain(byte[] page, PageSink sink) throws IOException {
        BufferCounters counts = counts();
        long goal = counts.gone() + counts.waiting();
        int length = page.length;
        for (; counts.waiting() > 0 && counts.gone() < goal; counts = counts()) {
            if (pages == null) {
                pages = new FileInputStream(folder.resolve("trace_pipe_raw").toFile());
            }
            long certain = (goal - counts.gone()) * LEAST_EVENT_BYTES / length;
            for (long i = 0; i < Math.max(1, certain); i++) {
                length = pages.read(page);
                if (length <= 0) {
                    // An event is being written at the head of the buffer.
                    return;
                }
                sink.accept(page, length);
            }
        }
    }

    static byte[] newPage() {
        return new byte[MAX_PAGE];
    }

    @Override
    public void close() throws IOException {
        try (RandomAccessFile last = stats;
                InputStream first = pages) {
            pages = null;
        }
    }
}
