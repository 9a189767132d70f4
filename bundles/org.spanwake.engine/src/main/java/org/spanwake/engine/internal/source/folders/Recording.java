package org.spanwake.engine.internal.source.folders;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.LttngCommands;
import org.spanwake.engine.internal.source.TraceFormat;
import org.spanwake.engine.internal.source.TraceSource;
import org.spanwake.engine.internal.source.lttng.LttngFormat;
import org.spanwake.engine.internal.source.spanfile.SpanFile;

/** The traces and span files that were found below the user's paths. Closing it deletes the unpacked archives. */
public final class Recording implements AutoCloseable {
    private static final List<TraceFormat> FORMATS = List.of(new LttngFormat());

    private final List<Path> paths;
    private final List<TraceSource> hosts = new ArrayList<>();
    private final Counters counters = new Counters();
    private final List<TemporaryFolder> unpacked = new ArrayList<>();
    private final Map<Path, SpanFile> spanFiles = new LinkedHashMap<>();

    private Recording(List<Path> paths) {
        this.paths = List.copyOf(paths);
    }

    /** Whether a file or a folder is a trace of any known format. */
    public static boolean isTrace(Path path) {
        return FORMATS.stream().anyMatch(format -> format.isTrace(path));
    }

    /** Opens the traces and span files below {@code paths}, and any span files below {@code spanPaths}. */
    public static Recording open(List<Path> paths, List<Path> spanPaths) throws IOException {
        Recording recording = new Recording(paths);
        try {
            for (Path path : spanPaths) {
                for (Path file : Folders.apartFromTraces(path).files()) {
                    recording.addSpanFile(new SpanFile(file, file.toString(), file.equals(path)));
                }
            }
            Map<Path, Path> folders = new LinkedHashMap<>();
            for (Path path : paths) {
                for (Path folder : recording.traceFolders(path)) {
                    folders.putIfAbsent(folder.toRealPath(), folder);
                }
            }
            for (TraceFormat format : FORMATS) {
                recording.hosts.addAll(format.open(
                        folders.values().stream().filter(format::isTrace).toList(), recording.counters));
            }
            return recording;
        } catch (IOException | RuntimeException e) {
            recording.close();
            throw e;
        }
    }

    private List<Path> traceFolders(Path path) throws IOException {
        if (!Files.exists(path)) {
            throw new InputException(path + ": no such folder or file. " + LttngCommands.SESSION);
        }
        Path root = path;
        if (Archive.isArchive(path)) {
            TemporaryFolder folder = new TemporaryFolder();
            unpacked.add(folder);
            root = folder.path();
            Archive.unpack(path, root);
        } else if (!Files.isDirectory(path) && !isTrace(path)) {
            if (Files.isRegularFile(path) && Files.size(path) == 0) {
                throw new InputException(path + ": the file is empty. Copy or export it again.");
            } else if (!addSpanFile(new SpanFile(path, path.toString(), true))) {
                throw new InputException(
                        path + ": this is no folder, no .tar.gz, .tar.xz or .zip archive, and no span file ("
                                + SpanFile.FORMATS + "). " + LttngCommands.SESSION);
            }
            return List.of();
        }
        Folders below = Folders.apartFromTraces(root);
        boolean anySpans = false;
        for (Path file : below.files()) {
            anySpans |= addSpanFile(
                    new SpanFile(file, path.resolve(root.relativize(file)).toString(), false));
        }
        if (below.traces().isEmpty() && !anySpans) {
            throw new InputException(
                    path + ": there is no trace in it (no folder with a 'metadata' file), and no span file. "
                            + LttngCommands.SESSION);
        }
        return below.traces();
    }

    /** Keeps a file if it seems to hold spans, and returns whether it does. */
    private boolean addSpanFile(SpanFile file) throws IOException {
        boolean holdsSpans = file.seemsToHoldSpans();
        if (holdsSpans) {
            Path key = Files.isRegularFile(file.path()) ? file.path().toRealPath() : file.path();
            spanFiles.merge(key, file, (earlier, later) -> earlier.given() ? earlier : later);
        }
        return holdsSpans;
    }

    /** The paths as the user gave them, for messages. */
    public String label() {
        return label(paths);
    }

    public static String label(List<Path> paths) {
        return paths.stream().map(Path::toString).collect(Collectors.joining(", "));
    }

    public List<TraceSource> hosts() {
        return hosts;
    }

    public List<SpanFile> spanFiles() {
        return List.copyOf(spanFiles.values());
    }

    public Counters counters() {
        return counters;
    }

    @Override
    public void close() throws IOException {
        for (TemporaryFolder folder : unpacked) {
            folder.close();
        }
        unpacked.clear();
    }
}
