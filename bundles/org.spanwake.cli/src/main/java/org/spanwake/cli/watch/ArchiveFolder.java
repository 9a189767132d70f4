package org.spanwake.cli.watch;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.spanwake.engine.internal.io.InputException;

/**
 * Follows a folder that LTTng's rotation or its relay daemon fills. LTTng moves each chunk to its session's folder
 * {@code archives} once it is complete. Nothing in the folder is ever changed.
 */
public final class ArchiveFolder implements ChunkSource {
    private static final String ARCHIVES = "archives";
    private static final Pattern CHUNK = Pattern.compile("(\\d{8}T\\d{6}[+-]\\d{4}-){2}\\d{1,18}");
    private static final long POLL_NANOS = 500_000_000;

    /** A relay daemon has a folder for each host, and in that one for each session. Its user may add a level. */
    private static final int MOST_LEVELS = 4;

    private final Path folder;
    private final boolean fromStart;
    private final BooleanSupplier timeIsUp;

    /** For each folder of archives, the number of the last chunk that was returned. */
    private final Map<Path, Long> reached = new HashMap<>();

    private boolean hasPolled;
    private boolean ended;

    /** Without {@code fromStart}, it begins with the newest chunks. */
    public ArchiveFolder(Path folder, boolean fromStart, BooleanSupplier timeIsUp) throws InputException {
        if (!Files.isDirectory(folder)) {
            throw new InputException(folder
                    + ": no such folder. Give the output folder of an LTTng session that rotates, or"
                    + " that of lttng-relayd.");
        }
        this.folder = folder.toAbsolutePath().normalize();
        this.fromStart = fromStart;
        this.timeIsUp = timeIsUp;
    }

    @Override
    public List<Path> poll(Consumer<String> say) {
        LockSupport.parkNanos(hasPolled ? POLL_NANOS : 0);
        ended = timeIsUp.getAsBoolean();
        List<Path> sessions = archivesBelow(folder, MOST_LEVELS).toList();
        reached.keySet().retainAll(sessions);
        List<Path> fresh = sessions.stream()
                .flatMap(archives -> newChunks(archives).stream())
                .toList();
        if (!hasPolled && fresh.isEmpty()) {
            say.accept(folder + " has no finished chunk yet. To make them: lttng enable-rotation --timer=10s");
        }
        hasPolled = true;
        return fresh;
    }

    private List<Path> newChunks(Path archives) {
        long last = reached.getOrDefault(archives, -1L);
        List<Path> chunks = subfolders(archives)
                .filter(chunk ->
                        CHUNK.matcher(String.valueOf(chunk.getFileName())).matches() && Chunk.numberOf(chunk) > last)
                .sorted(Comparator.comparingLong(Chunk::numberOf))
                .toList();
        chunks.forEach(chunk -> reached.put(archives, Chunk.numberOf(chunk)));
        return hasPolled || fromStart
                ? chunks
                : chunks.subList(Math.max(0, chunks.size() - ChunkQueue.MOST_WAITING), chunks.size());
    }

    private static Stream<Path> archivesBelow(Path folder, int levels) {
        if (folder.endsWith(ARCHIVES)) {
            return Stream.of(folder);
        }
        return levels == 0 ? Stream.of() : subfolders(folder).flatMap(below -> archivesBelow(below, levels - 1));
    }

    /** LTTng moves folders, and its user deletes them, so one that cannot be listed has none. */
    private static Stream<Path> subfolders(Path folder) {
        File[] entries = folder.toFile().listFiles(File::isDirectory);
        return entries == null
                ? Stream.of()
                : Stream.of(entries).map(File::toPath).sorted();
    }

    @Override
    public boolean hasEnded() {
        return ended;
    }

    @Override
    public boolean isOwn() {
        return false;
    }
}
