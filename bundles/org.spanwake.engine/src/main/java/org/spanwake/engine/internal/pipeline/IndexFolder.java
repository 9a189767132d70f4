package org.spanwake.engine.internal.pipeline;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.store.Row;

/** A folder of index files, which several processes may share. When it is full, the least recently used are deleted. */
public record IndexFolder(Path path, long mostBytes) {
    private static final long DEFAULT_BYTES = 10L << 30;
    private static final Pattern INDEX_FILE =
            Pattern.compile("\\p{XDigit}+\\.(analysis|summary|requests)(\\..*\\.part)?");

    /** An unfinished file that is this old was left by a process that was killed. */
    private static final Duration ABANDONED = Duration.ofHours(1);

    public IndexFolder(Path path) {
        this(path, DEFAULT_BYTES);
    }

    /** Maps an index file and marks it as used. Returns null if it is missing or damaged. */
    @Nullable
    Row read(String name) {
        Path file = path.resolve(name);
        try (FileChannel channel = FileChannel.open(file)) {
            Row content = Row.read(channel);
            file.toFile().setLastModified(System.currentTimeMillis());
            return content;
        } catch (IOException e) {
            return null;
        }
    }

    void write(String name, Consumer<Row> content) throws IOException {
        Files.createDirectories(path);
        Path partial = Files.createTempFile(path, name + ".", ".part");
        partial.toFile().deleteOnExit();
        try {
            // An index may take at most half of the free space, so that it never fills the disk.
            long room = Math.min(mostBytes, path.toFile().getUsableSpace() / 2);
            try (FileChannel channel = FileChannel.open(partial, StandardOpenOption.WRITE)) {
                Row.write(channel, room, content);
            }
            Files.move(partial, path.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
        evict();
    }

    private void evict() throws IOException {
        record IndexFile(File file, long used, long bytes) {}
        List<IndexFile> files;
        try (Stream<Path> listed = Files.list(path)) {
            files = listed.map(Path::toFile)
                    .filter(file -> INDEX_FILE.matcher(file.getName()).matches())
                    .map(file -> new IndexFile(file, file.lastModified(), file.length()))
                    .sorted(Comparator.comparingLong(IndexFile::used).reversed())
                    .toList();
        }
        long total = 0;
        for (IndexFile indexFile : files) {
            boolean unfinished = indexFile.file().getName().endsWith(".part");
            total += unfinished ? 0 : indexFile.bytes();
            long age = System.currentTimeMillis() - indexFile.used();
            if (unfinished ? age > ABANDONED.toMillis() : total > mostBytes) {
                Files.deleteIfExists(indexFile.file().toPath());
            }
        }
    }
}
