package org.spanwake.cli.record;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** One of JFR's chunks, as it arrives from a JVM. It is valid as far as its latest header says, and is cut to that. */
final class JfrFile implements Closeable {
    static final String FOLDER = "jfr";
    static final int HEADER = 68;

    /** The offset of the chunk's size in its header. */
    private static final int SIZE = 8;

    private final Path path;
    private final FileChannel file;
    private long size = HEADER;
    private long valid;

    /** A file that is not {@code kept} has no name, so it is gone once it is closed or the recorder is killed. */
    JfrFile(Path output, String name, boolean kept) throws IOException {
        path = (kept ? folderIn(output) : output).resolve(name);
        file = FileChannel.open(
                path,
                kept ? Set.of(CREATE_NEW, WRITE) : Set.of(CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-rw----")));
    }

    private static Path folderIn(Path parent) throws IOException {
        return Files.createDirectories(
                parent.resolve(FOLDER),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwxrwx---")));
    }

    /** Whether bytes have come that no header covers yet. */
    boolean isPartial() {
        return size > valid;
    }

    long size() {
        return size;
    }

    /** Takes the next bytes, or a header that covers all so far. Returns false for anything else. */
    boolean write(long offset, ByteBuffer bytes) throws IOException {
        boolean isHeader =
                offset == 0 && bytes.remaining() == HEADER && bytes.slice().getLong(SIZE) == size;
        if (!isHeader && offset != size) {
            return false;
        }
        long end = offset;
        while (bytes.hasRemaining()) {
            end += file.write(bytes, end);
        }
        size = Math.max(size, end);
        valid = isHeader ? size : valid;
        return true;
    }

    /** Saves a file that has no name below a folder. */
    void copyTo(Path folder) throws IOException {
        if (valid > 0) {
            Files.copy(
                    Channels.newInputStream(file.truncate(valid).position(0)),
                    folderIn(folder).resolve(path.getFileName()));
        }
    }

    @Override
    public void close() throws IOException {
        try (file) {
            file.truncate(valid);
        }
        if (valid == 0) {
            Files.deleteIfExists(path);
        }
    }
}
