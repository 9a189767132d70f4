package org.spanwake.engine.internal.store;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the column pages that the heap has no room for in temporary files. A file is unlinked once it is open, so its
 * space is freed when its last page is garbage-collected or the process ends.
 */
final class SpillFiles {
    private static final int FILE_BYTES = 64 << 20;
    private static final int PAGE_BYTES = LongColumn.PAGE * Long.BYTES;

    /** Pages spill once this share of the heap is used. The rest is for sorting, hash tables and threads. */
    private static final double HEAP_SHARE = 0.3;

    private static final ByteBuffer WRITE_BUFFER =
            ByteBuffer.allocateDirect(PAGE_BYTES).order(ByteOrder.nativeOrder());

    private static @Nullable FileChannel channel;
    private static LongBuffer mapped = LongBuffer.allocate(0);
    private static int used;

    private SpillFiles() {}

    static boolean isHeapLow() {
        Runtime runtime = Runtime.getRuntime();
        return runtime.totalMemory() - runtime.freeMemory() > HEAP_SHARE * runtime.maxMemory();
    }

    /** Moves a page to a file. It uses the channel, because a full disk under a mapping would crash the JVM. */
    static synchronized FilePage write(long[] page) {
        // A pending interrupt would close the channel, which the other analyses of this process share.
        boolean interrupted = Thread.interrupted();
        try {
            FileChannel file = channel == null || !channel.isOpen() || used == FILE_BYTES ? open() : channel;
            WRITE_BUFFER.clear().asLongBuffer().put(page);
            while (WRITE_BUFFER.hasRemaining()) {
                file.write(WRITE_BUFFER, used + WRITE_BUFFER.position());
            }
            used += PAGE_BYTES;
            return new FilePage(mapped, (used - PAGE_BYTES) / Long.BYTES);
        } catch (IOException e) {
            throw new UncheckedIOException(new IOException(
                    System.getProperty("java.io.tmpdir") + ": what does not fit in memory cannot be put here ("
                            + e.getMessage() + "). Free some space, name another folder in TMPDIR,"
                            + " or allow more memory, as in SPANWAKE_JAVA_OPTS=-Xmx16g.",
                    e));
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static FileChannel open() throws IOException {
        if (channel != null) {
            channel.close();
        }
        FileChannel file = FileChannel.open(
                Files.createTempFile("spanwake-", ".pages"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, FILE_BYTES)
                .order(ByteOrder.nativeOrder())
                .asLongBuffer();
        used = 0;
        channel = file;
        return file;
    }
}
