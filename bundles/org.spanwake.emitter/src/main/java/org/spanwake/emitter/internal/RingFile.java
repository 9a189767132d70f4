package org.spanwake.emitter.internal;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.EnumSet;
import java.util.concurrent.ThreadLocalRandom;

/** Makes a ring's file and offers it to recorders. See docs/reference/ring-format.md. */
final class RingFile {
    static final int HEADER = 4096;
    private static final int LONGEST_RECORD = 4096;
    private static final int VERSION = 1;
    private static final long LOCKED_BYTE = 0x5350414E;

    final ByteBuffer memory;
    final long key = ThreadLocalRandom.current().nextLong() | Long.MIN_VALUE;

    /** Keeps the file open and locked, for as long as this object lives. */
    @SuppressWarnings("unused")
    private final FileLock offer;

    RingFile(Path folder, int capacity) throws IOException {
        // A channel closes itself if it is used by a thread that has been interrupted.
        boolean interrupted = Thread.interrupted();
        FileChannel file = null;
        try {
            // On Unix, DELETE_ON_CLOSE removes the name at once. So the file ends with the process, however that ends.
            file = FileChannel.open(
                    folder.resolve("spanwake-" + Long.toHexString(key)),
                    EnumSet.of(CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            int size = HEADER + capacity + LONGEST_RECORD;
            allocate(file, size);
            MappedByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, size);
            memory = mapped.load().order(ByteOrder.LITTLE_ENDIAN);
            memory.put("SPANWAKE".getBytes(StandardCharsets.US_ASCII));
            memory.putInt(VERSION).putInt(capacity).putLong(key);
            offer = file.lock(LOCKED_BYTE, 1, false);
            file = null;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            if (file != null) {
                file.close();
            }
        }
    }

    /** Writes every page. A full tmpfs then fails here, and not with a bus error in a thread of the application. */
    private static void allocate(FileChannel file, int size) throws IOException {
        byte[] zeros = new byte[1 << 16];
        for (int done = 0; done < size; ) {
            done += file.write(ByteBuffer.wrap(zeros, 0, Math.min(zeros.length, size - done)));
        }
    }
}
