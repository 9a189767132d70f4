package org.spanwake.cli.record;

import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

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

    private static final Pattern COUNTER = Pattern.compile("(?m)^([a-z ]+): (\\d{1,18})$");

    interface PageSink {
        void accept(byte[] page, int length) throws IOException;
    }

    /**
     * How many events are waiting, were read, were overwritten, and could not be written.
     */
    record Counts(long waiting, long read, long overwritten, long dropped) {
        long lost() {
            return overwritten + dropped;
        }

        private long gone() {
            return read + overwritten;
        }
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

    Counts counts() throws IOException {
        byte[] text = new byte[512];
        stats.seek(0);
        Matcher counter =
                COUNTER.matcher(new String(text, 0, Math.max(0, stats.read(text)), StandardCharsets.US_ASCII));
        long waiting = 0;
        long read = 0;
        long overwritten = 0;
        long dropped = 0;
        while (counter.find()) {
            long count = Long.parseLong(counter.group(2));
            switch (counter.group(1)) {
                case "entries" -> waiting = count;
                case "read events" -> read = count;
                case "overrun" -> overwritten = count;
                case "commit overrun", "dropped events" -> dropped += count;
                default -> {}
            }
        }
        return new Counts(waiting, read, overwritten, dropped);
    }

    /** Hands over the pages of all events so far, in order. {@code page} is from {@link #newPage}. */
    void drain(byte[] page, PageSink sink) throws IOException {
        Counts counts = counts();
        long goal = counts.gone() + counts.waiting;
        int length = page.length;
        for (; counts.waiting > 0 && counts.gone() < goal; counts = counts()) {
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
