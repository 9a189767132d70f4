package org.spanwake.engine.internal.source.folders;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.zip.ZipException;
import org.spanwake.engine.internal.ftrace.TraceDat;
import org.spanwake.engine.internal.io.Compression;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.LimitException;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.TraceFolder;
import org.spanwake.engine.internal.source.TraceSource;
import org.spanwake.engine.internal.source.TraceSource.Content;

/**
 * Converts trace-cmd's files to kernel traces. Such a file does not say which boot it is from, or when that began. It
 * takes both from a session that was recorded at the same uptime: the one in the nearest folder, or of the same host.
 */
final class TraceDatFiles {
    private final List<TraceSource> sessions;
    private final UnpackedArchives archives;
    private final Counters counters;
    private final List<Path> converted = new ArrayList<>();

    /** A file, a session that it may belong to, and the first trace of that which is from the same time. */
    private record Match(Path path, TraceDat file, TraceSource session, TraceFolder trace) {
        boolean competesWith(Match other) {
            return session == other.session && file.overlaps(other.file);
        }

        boolean sameName() {
            return session.hostName().replaceFirst("#\\d+$", "").equals(file.hostname());
        }

        int sharedDepth() {
            return trace.sharedDepth(path);
        }
    }

    private TraceDatFiles(List<TraceSource> sessions, UnpackedArchives archives, Counters counters) {
        this.sessions = sessions;
        this.archives = archives;
        this.counters = counters;
    }

    /** Returns the folders of the kernel traces. Each file that gives none is counted, with the reason. */
    static List<Path> convert(
            List<Path> paths, List<TraceSource> sessions, UnpackedArchives archives, Counters counters)
            throws IOException {
        TraceDatFiles files = new TraceDatFiles(sessions, archives, counters);
        files.convert(paths);
        return files.converted;
    }

    private void convert(List<Path> paths) throws IOException {
        List<Match> matches = new ArrayList<>();
        Map<Path, String> unusable = new LinkedHashMap<>();
        for (Path path : paths) {
            try {
                TraceDat file = new TraceDat(plain(path));
                file.checkClock(!sessions.isEmpty());
                if (sessions.isEmpty()) {
                    convert(path, file, "", 0);
                    continue;
                }
                unusable.put(path, "no trace with it is from the same host and time since boot. Record both at once");
                for (TraceSource session : sessions) {
                    during(file, session).stream()
                            .limit(1)
                            .map(trace -> new Match(path, file, session, trace))
                            // A container has a name of its own. But a kernel trace has the host's.
                            .filter(match -> match.sameName() || !match.trace.isKernel())
                            .forEach(matches::add);
                }
            } catch (InputException e) {
                unusable.put(path, String.valueOf(e.getMessage()));
            }
        }
        matches.sort(Comparator.comparing(Match::sameName)
                .thenComparingInt(Match::sharedDepth)
                .reversed());
        List<Match> placed = new ArrayList<>();
        for (Match match : matches) {
            if (placed.stream().anyMatch(other -> other.path.equals(match.path))) {
                continue;
            } else if (placed.stream().anyMatch(match::competesWith)) {
                unusable.put(match.path, "another file of trace-cmd's has the same host and time. Give one of them");
            } else {
                placed.add(match);
                unusable.remove(match.path);
                use(match);
            }
        }
        // With a kernel trace for every session, a file that cannot be used, such as trace.dat.old, costs nothing.
        boolean needed = sessions.isEmpty()
                || sessions.stream()
                        .anyMatch(session -> !session.has(Content.KERNEL_TRACE)
                                && placed.stream().noneMatch(match -> match.session == session));
        unusable.forEach((path, reason) ->
                counters.raise(needed ? Counter.SKIPPED_INPUTS : Counter.IGNORED_FILES, path + ": " + reason));
    }

    private void use(Match match) throws IOException {
        TraceFolder first = match.trace;
        if (first.isKernel()) {
            counters.raise(
                    Counter.SECOND_KERNEL_TRACES,
                    match.path + ": " + first.path() + " has the same host and time, and is read in its place");
            return;
        }
        try {
            convert(match.path, match.file, first.clock(), first.clockOffset());
        } catch (InputException e) {
            counters.raise(Counter.SKIPPED_INPUTS, match.path + ": " + e.getMessage());
        }
    }

    private void convert(Path path, TraceDat file, String clock, long offset) throws IOException {
        converted.add(
                archives.derive(path, "kernel " + clock + " " + offset, folder -> file.convert(folder, clock, offset)));
        for (String buffer : file.buffersLeftOut()) {
            String name = buffer.isEmpty() ? "top buffer" : "instance '" + buffer + "'";
            counters.raise(
                    Counter.IGNORED_FILES,
                    path + ": its " + name + " is not read. Record all events that Spanwake needs in one buffer");
        }
    }

    /** A session's traces that were recorded while a file was. The kernel's comes first. */
    private static List<TraceFolder> during(TraceDat file, TraceSource session) throws IOException {
        List<TraceFolder> folders = new ArrayList<>();
        for (TraceFolder folder : session.folders()) {
            LongSummaryStatistics extent = folder.extent().get();
            if (extent.getCount() > 0
                    && file.overlaps(extent.getMin() - folder.clockOffset(), extent.getMax() - folder.clockOffset())) {
                folders.add(folder);
            }
        }
        return folders;
    }

    /** The file itself, or an unpacked copy if it was compressed as a whole, as it is not read from start to end. */
    private Path plain(Path path) throws IOException {
        try (InputStream in = Files.newInputStream(path)) {
            if (TraceDat.startsWithMagic(in.readNBytes(Long.SIZE))) {
                return path;
            }
        }
        try (InputStream in = Compression.open(path, TraceDat.EXPANSION)) {
            return archives.derive(path, "plain", folder -> Files.copy(in, folder.resolve("trace.dat")))
                    .resolve("trace.dat");
        } catch (EOFException | ZipException e) {
            throw new InputException("its compressed data is cut off or damaged. Copy it again");
        } catch (LimitException e) {
            throw new InputException(String.valueOf(e.getMessage()));
        }
    }
}
