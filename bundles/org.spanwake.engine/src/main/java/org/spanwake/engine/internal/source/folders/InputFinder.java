package org.spanwake.engine.internal.source.folders;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.ftrace.TraceDat;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.LimitException;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.LttngCommands;
import org.spanwake.engine.internal.source.golang.GoSource;
import org.spanwake.engine.internal.source.jfr.JfrFiles;
import org.spanwake.engine.internal.source.spanfile.SpanFile;

/**
 * Finds the traces and span files at or below the user's paths, also inside archives. Whatever looks like input and
 * cannot be read is refused if the user named it, and otherwise counted with the reason.
 */
final class InputFinder {
    /** How many archives may lie inside each other. */
    private static final int MAX_NESTING = 4;

    /** The traces and the span files, each under its real path, so that none is found twice. */
    final Map<Path, Path> traces = new LinkedHashMap<>();

    final Map<Path, SpanFile> spanFiles = new LinkedHashMap<>();

    /** trace-cmd's files, likewise. */
    final Map<Path, Path> traceDats = new LinkedHashMap<>();

    /** Files of the JDK Flight Recorder and execution traces of Go, likewise. */
    final Map<Path, Path> jfrFiles = new LinkedHashMap<>();

    final Map<Path, Path> goTraces = new LinkedHashMap<>();

    private final Set<Path> givenFiles = new HashSet<>();
    private final Set<Path> foldersWithoutMetadata = new HashSet<>();

    /** How many traces and span files each archive has had. */
    private final Map<Path, Integer> metInArchive = new HashMap<>();

    private final UnpackedArchives archives;
    private final Counters counters;

    /** How many traces and span files were met, counting those that were known already. */
    private int met;

    /** The archives around a file, and what they may still unpack to. That is null outside any. */
    private record Nesting(int depth, Archive.@Nullable Allowance allowance) {
        static final Nesting NONE = new Nesting(0, null);
    }

    InputFinder(UnpackedArchives archives, Counters counters) {
        this.archives = archives;
        this.counters = counters;
    }

    /** Adds the input at some paths, each of which must have some. */
    void addGiven(List<Path> paths) throws IOException {
        for (Path path : paths) {
            if (!Files.exists(path)) {
                throw new InputException(path + ": no such folder or file. " + LttngCommands.SESSION);
            } else if (Files.isRegularFile(path)) {
                givenFiles.add(path.toRealPath());
            }
        }
        for (Path path : paths) {
            int before = met;
            if (Files.isDirectory(path) || Recording.isTrace(path)) {
                addFolder(path, Nesting.NONE);
            } else {
                addGivenFile(path);
            }
            if (met == before) {
                throw new InputException(path + ": there is no trace in it (no folder with a 'metadata' file, and no"
                        + " trace.dat), and no span file. " + LttngCommands.SESSION
                        + LttngCommands.block(counters.notes()));
            }
        }
    }

    /** Adds the span files and runtimes' own traces at or below a path that need not have any. */
    void addFurther(Path path) throws IOException {
        for (Path file : Folders.apartFromTraces(path).files()) {
            SpanFile spanFile = new SpanFile(file, file.toString(), file.equals(path));
            if (!isHidden(file) && isSpanFile(spanFile)) {
                add(spanFile);
            } else if (!isHidden(file) && isRuntimeTrace(spanFile)) {
                addRuntimeTrace(file, head(spanFile));
            }
        }
    }

    /** Whether a file seems to hold spans, going by a quick look. One that cannot be read does not. */
    static boolean isSpanFile(SpanFile file) {
        try {
            byte[] head = Files.isRegularFile(file.path()) ? head(file) : new byte[0];
            return Archive.formatOf(head).isEmpty()
                    && Recording.whyNoTrace(head).isEmpty()
                    && !TraceDat.startsWithMagic(head)
                    && !isRuntimeTrace(head)
                    && file.seemsToHoldSpans(head);
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean isRuntimeTrace(byte[] head) {
        return JfrFiles.startsWithMagic(head) || GoSource.startsWithMagic(head);
    }

    private static boolean isRuntimeTrace(SpanFile file) {
        try {
            return Files.isRegularFile(file.path()) && isRuntimeTrace(head(file));
        } catch (IOException e) {
            return false;
        }
    }

    private void addGivenFile(Path path) throws IOException {
        SpanFile file = new SpanFile(path, path.toString(), true);
        if (!Files.isRegularFile(path)) {
            // A pipe can be read only once, so there is no look at it first.
            add(file);
            return;
        } else if (Files.size(path) == 0) {
            throw new InputException(path + ": the file is empty. Copy or export it again.");
        }
        byte[] head = head(file);
        String format = Archive.formatOf(head);
        if (Archive.FORMATS.contains(format)) {
            addArchive(path, format, Nesting.NONE);
        } else if (TraceDat.startsWithMagic(head)) {
            addTraceDat(path);
        } else if (isRuntimeTrace(head)) {
            addRuntimeTrace(path, head);
        } else if (file.seemsToHoldSpans(head)) {
            add(file);
        } else {
            String reason = Recording.whyNoTrace(head)
                    .map(unused -> "this is one file of a trace. Give the whole session folder.")
                    .or(() -> Lookalikes.of(path, head).map(skip -> skip.reason() + "."))
                    .orElse("this is no folder, no tar, zip or 7z archive, and no span file (" + SpanFile.FORMATS
                            + "). " + LttngCommands.SESSION);
            throw new InputException(path + ": " + reason);
        }
    }

    private void addFolder(Path folder, Nesting nesting) throws IOException {
        Folders below = Folders.apartFromTraces(folder);
        for (Path trace : below.traces()) {
            traces.putIfAbsent(trace.toRealPath(), trace);
            met++;
        }
        for (Path file : below.files()) {
            if (!Files.exists(file)) {
                counters.raise(Counter.IGNORED_FILES, file + ": this link leads nowhere");
            } else if (givenFiles.contains(file.toRealPath())) {
                addGivenFile(file);
            } else if (Files.isRegularFile(file)) {
                try {
                    addFoundFile(file, nesting);
                } catch (InputException | AccessDeniedException e) {
                    counters.raise(
                            Counter.SKIPPED_INPUTS, InputException.describe(e).replaceFirst("\\.$", ""));
                }
            }
        }
    }

    private void addFoundFile(Path path, Nesting nesting) throws IOException {
        SpanFile file = new SpanFile(path, archives.relabel(path.toString()), false);
        byte[] head = head(file);
        String format = Archive.formatOf(head);
        Optional<String> orphan = Recording.whyNoTrace(head);
        boolean isTraceDat = TraceDat.startsWithMagic(head);
        boolean ofRuntime = isRuntimeTrace(head);
        boolean readable = orphan.isEmpty()
                && (format.isEmpty()
                        ? isTraceDat || ofRuntime || file.seemsToHoldSpans(head)
                        : Archive.FORMATS.contains(format));
        if (orphan.isPresent()) {
            Path folder = path.toAbsolutePath().getParent();
            if (foldersWithoutMetadata.add(requireNonNull(folder))) {
                counters.raise(
                        Counter.SKIPPED_INPUTS, requireNonNullElse(path.getParent(), folder) + ": " + orphan.get());
            }
        } else if (isHidden(path)) {
            if (readable) {
                counters.raise(Counter.IGNORED_FILES, path + ": it is hidden. To read it, give it as a further path");
            }
        } else if (isTraceDat) {
            addTraceDat(path);
        } else if (ofRuntime) {
            addRuntimeTrace(path, head);
        } else if (readable && format.isEmpty()) {
            add(file);
        } else if (readable) {
            if (!Archive.isJar(path)) {
                addArchive(path, format, nesting);
            }
        } else if (!format.isEmpty()) {
            counters.raise(Counter.IGNORED_FILES, path + ": " + format + " archives are not read. Unpack it yourself");
        } else {
            Lookalikes.of(path, head).ifPresent(skip -> counters.raise(skip.counter(), path + ": " + skip.reason()));
        }
    }

    private void addTraceDat(Path file) throws IOException {
        traceDats.putIfAbsent(file.toRealPath(), file);
        met++;
    }

    private void addRuntimeTrace(Path file, byte[] head) throws IOException {
        (GoSource.startsWithMagic(head) ? goTraces : jfrFiles).putIfAbsent(file.toRealPath(), file);
        met++;
    }

    private static boolean isHidden(Path file) {
        return String.valueOf(file.getFileName()).startsWith(".");
    }

    private void addArchive(Path file, String format, Nesting nesting) throws IOException {
        Integer known = metInArchive.get(file.toRealPath());
        if (known != null) {
            met += known;
            return;
        } else if (nesting.depth == MAX_NESTING) {
            throw new InputException(file + ": it lies inside " + MAX_NESTING
                    + " archives, which is the limit. Unpack the outer ones yourself.");
        }
        Archive.Allowance allowance = nesting.allowance != null ? nesting.allowance : new Archive.Allowance(file);
        UnpackedArchives.Content content = archives.unpack(file, format, allowance);
        for (Path link : content.outsideLinks()) {
            counters.raise(Counter.IGNORED_FILES, link + ": this link leads out of its archive. Pack with 'tar -h'");
        }
        int before = met;
        addFolder(content.folder(), new Nesting(nesting.depth + 1, allowance));
        metInArchive.put(file.toRealPath(), met - before);
    }

    /** A file's first bytes, once it is decompressed. */
    static byte[] head(SpanFile file) throws IOException {
        try (InputStream in = file.open()) {
            return SpanFile.head(in);
        } catch (EOFException e) {
            throw new InputException(file.label() + ": it is cut off. Copy it again.");
        } catch (ZipException e) {
            throw new InputException(
                    file.label() + ": its compressed data is damaged (" + e.getMessage() + "). Copy it again.");
        } catch (LimitException e) {
            throw new InputException(file.label() + ": " + e.getMessage() + ".");
        }
    }

    private void add(SpanFile file) throws IOException {
        Path key = Files.isRegularFile(file.path()) ? file.path().toRealPath() : file.path();
        spanFiles.merge(key, file, (earlier, later) -> earlier.given() ? earlier : later);
        met++;
    }
}
