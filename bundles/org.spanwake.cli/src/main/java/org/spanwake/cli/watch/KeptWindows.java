package org.spanwake.cli.watch;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.file.PathUtils;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.text.Words;

/**
 * Keeps windows as ordinary recordings in a folder, and deletes the oldest to stay within a budget. Each has a list of
 * its files, and only those are ever deleted. So the budget also covers earlier runs, and nothing of the user's.
 */
public final class KeptWindows implements Closeable {
    /** The folders in which chunks wait, and windows are put together, begin with this. */
    public static final String WORK_PREFIX = ".spanwake-work-";

    private static final String PREFIX = "window-";
    private static final String LIST = ".spanwake-files";
    private static final String LIST_VERSION = "spanwake window 1";
    private static final String LOCK = ".spanwake-lock";
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    private record Kept(Path folder, long bytes) {}

    private final Path folder;
    private final long maxBytes;
    private final FileChannel lock;
    private final Deque<Kept> kept = new ArrayDeque<>();

    /** Takes over a folder, and removes the unfinished work of a run that was killed. */
    public KeptWindows(Path folder, long maxBytes) throws IOException {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw new InputException(folder + ": this is no folder. Choose another for --output.");
        }
        this.folder = Files.createDirectories(folder);
        this.maxBytes = maxBytes;
        lock = FileChannel.open(
                folder.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
        if (lock.tryLock() == null) {
            lock.close();
            throw new InputException(
                    folder + ": another 'spanwake watch' keeps its windows here. Choose another folder for --output.");
        }
        try (Stream<Path> entries = Files.list(folder)) {
            for (Path entry : entries.filter(entry -> Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS))
                    .sorted()
                    .toList()) {
                String name = String.valueOf(entry.getFileName());
                if (name.startsWith(WORK_PREFIX)) {
                    FileUtils.deleteDirectory(entry.toFile());
                } else if (name.startsWith(PREFIX) && !ownFiles(entry).isEmpty()) {
                    kept.add(new Kept(entry, bytes(ownFiles(entry))));
                }
            }
        }
    }

    /**
     * Saves a window whole or not at all, and returns its folder.
     *
     * @param link whether its chunks are Spanwake's own in this folder, so that they need not be copied
     */
    Path keep(long number, Window window, boolean link) throws IOException {
        Map<Path, Path> files = files(window);
        long bytes = bytes(files.values());
        if (bytes > maxBytes) {
            throw new InputException(
                    "it takes " + Words.size(bytes) + ", and --max-disk is " + Words.size(maxBytes) + ".");
        }
        kept.removeIf(old -> !Files.exists(old.folder));
        for (long used = kept.stream().mapToLong(Kept::bytes).sum();
                used + bytes > maxBytes;
                used -= kept.remove().bytes) {
            delete(kept.element().folder);
        }
        Path target = folder.resolve(PREFIX + TIME.format(Instant.EPOCH.plusNanos(window.end())) + "-" + number);
        Path partial = Files.createTempDirectory(
                folder,
                WORK_PREFIX,
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwxrwx---")));
        try {
            List<String> list = new ArrayList<>(List.of(LIST_VERSION));
            for (Map.Entry<Path, Path> file : files.entrySet()) {
                Path copy = partial.resolve(file.getKey());
                Files.createDirectories(copy.getParent());
                if (link) {
                    Files.createLink(copy, file.getValue());
                } else {
                    Files.copy(file.getValue(), copy);
                }
                list.add(file.getKey().toString());
            }
            Files.write(partial.resolve(LIST), list);
            Files.move(partial, target);
        } finally {
            FileUtils.deleteDirectory(partial.toFile());
        }
        kept.add(new Kept(target, bytes));
        return target;
    }

    /** The files of a window's chunks, by their places in its folder. Each of several sessions has a folder there. */
    private static Map<Path, Path> files(Window window) throws IOException {
        List<Path> sessions =
                window.chunks().stream().map(Chunk::session).distinct().toList();
        Map<Path, Path> files = new LinkedHashMap<>();
        for (Chunk chunk : window.chunks()) {
            Path place = Path.of(sessions.size() == 1 ? "" : "session-" + sessions.indexOf(chunk.session()));
            try (Stream<Path> below = Files.walk(chunk.folder())) {
                below.filter(Files::isRegularFile)
                        .forEach(file -> files.put(place.resolve(chunk.session().relativize(file)), file));
            }
        }
        return files;
    }

    private static long bytes(Collection<Path> files) {
        return files.stream().mapToLong(file -> file.toFile().length()).sum();
    }

    /** The files in a folder that its list names. No link is followed. */
    private static List<Path> ownFiles(Path window) throws IOException {
        Path list = window.resolve(LIST);
        List<String> lines =
                Files.isRegularFile(list) ? FileUtils.readLines(list.toFile(), StandardCharsets.UTF_8) : List.of();
        if (lines.indexOf(LIST_VERSION) != 0) {
            return List.of();
        }
        Set<String> names = new HashSet<>(lines);
        try (Stream<Path> below = Files.walk(window)) {
            return below.filter(file -> Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
                            && names.contains(window.relativize(file).toString()))
                    .toList();
        }
    }

    /** Deletes a window's own files, and the folders that this leaves empty. */
    private static void delete(Path window) throws IOException {
        List<Path> files = ownFiles(window);
        for (Path file : files.isEmpty()
                ? files
                : Stream.concat(files.stream(), Stream.of(window.resolve(LIST))).toList()) {
            Files.delete(file);
            for (Path parent = file.getParent();
                    parent != null && parent.startsWith(window) && PathUtils.isEmptyDirectory(parent);
                    parent = parent.getParent()) {
                Files.delete(parent);
            }
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
