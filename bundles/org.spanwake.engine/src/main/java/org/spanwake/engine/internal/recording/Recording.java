package org.spanwake.engine.internal.recording;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.spanwake.ctf.CtfTrace;

/**
 * The traces below some paths, by host, and the span files there. Closing it deletes what was unpacked from archives.
 */
public final class Recording implements AutoCloseable {
    private final List<Path> paths;
    private final List<HostTraces> hosts = new ArrayList<>();
    private final Counters counters = new Counters();
    private final List<TemporaryFolder> unpacked = new ArrayList<>();
    private final Map<Path, SpanFile> spanFiles = new LinkedHashMap<>();

    private Recording(List<Path> paths) {
        this.paths = List.copyOf(paths);
    }

    public static Recording open(List<Path> paths) throws IOException {
        return open(paths, List.of());
    }

    /** Of the further files and folders only the span files are taken, and they need not hold any. */
    public static Recording open(List<Path> paths, List<Path> further) throws IOException {
        Recording recording = new Recording(paths);
        try {
            for (Path path : further) {
                recording.addSpanFiles(path);
            }
            Map<Path, Path> folders = new LinkedHashMap<>();
            for (Path path : paths) {
                for (Path folder : recording.traceFolders(path)) {
                    if (Files.size(folder.resolve("metadata")) == 0) {
                        recording.counters.raise(Counter.IGNORED_TRACES, folder + ": its metadata is still empty");
                    } else {
                        folders.putIfAbsent(folder.toRealPath(), folder);
                    }
                }
            }
            recording.group(CtfTrace.openAll(List.copyOf(folders.values())));
            return recording;
        } catch (IOException | RuntimeException e) {
            recording.close();
            throw e;
        }
    }

    private List<Path> traceFolders(Path path) throws IOException {
        if (!Files.exists(path)) {
            throw new RecordingException(path + ": no such folder or file. " + HowToRecord.SESSION);
        }
        Path root = path;
        if (Archive.isArchive(path)) {
            TemporaryFolder folder = new TemporaryFolder();
            unpacked.add(folder);
            root = folder.path();
            Archive.unpack(path, root);
        } else if (!Files.isDirectory(path)) {
            if (Files.isRegularFile(path) && Files.size(path) == 0) {
                throw new RecordingException(path + ": the file is empty. Copy or export it again.");
            } else if (!addSpanFile(new SpanFile(path, path.toString(), true))) {
                throw new RecordingException(
                        path + ": this is no folder, no .tar.gz, .tar.xz or .zip archive, and no span file ("
                                + SpanFile.FORMATS + "). " + HowToRecord.SESSION);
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
            throw new RecordingException(
                    path + ": there is no trace in it (no folder with a 'metadata' file), and no span file. "
                            + HowToRecord.SESSION);
        }
        return below.traces();
    }

    private void addSpanFiles(Path path) throws IOException {
        for (Path file : Folders.apartFromTraces(path).files()) {
            addSpanFile(new SpanFile(file, file.toString(), file.equals(path)));
        }
    }

    private boolean addSpanFile(SpanFile file) throws IOException {
        boolean seems = file.seemsToHoldSpans();
        if (seems) {
            spanFiles.merge(
                    Files.isRegularFile(file.path()) ? file.path().toRealPath() : file.path(),
                    file,
                    (a, b) -> a.given() ? a : b);
        }
        return seems;
    }

    private void group(List<CtfTrace> traces) {
        for (CtfTrace trace : traces) {
            trace.unreadableFiles().forEach(file -> counters.raise(Counter.UNREADABLE_FILES, file));
            if (isKernel(trace)) {
                hosts.add(new HostTraces(nameFor(trace), trace, new ArrayList<>()));
            }
        }
        for (CtfTrace trace : traces) {
            if (trace.metadata().env("domain").equals("ust")) {
                hostOf(trace).user().add(trace);
            } else if (!isKernel(trace)) {
                counters.raise(Counter.IGNORED_TRACES, trace.folders().get(0) + ": not an LTTng trace");
            }
        }
    }

    private static boolean isKernel(CtfTrace trace) {
        return trace.metadata().env("domain").equals("kernel")
                && trace.metadata().env("tracer_name").equals("lttng-modules");
    }

    /** Of several sessions on one clock, a user-space trace belongs to the one whose folder is nearest. */
    private HostTraces hostOf(CtfTrace user) {
        Optional<HostTraces> nearest = hosts.stream()
                .filter(host -> clockOf(host.first()).equals(clockOf(user)))
                .max(Comparator.comparingInt(host -> sharedDepth(host.first(), user)));
        if (nearest.isPresent()) {
            return nearest.get();
        }
        HostTraces alone = new HostTraces(nameFor(user), null, new ArrayList<>());
        hosts.add(alone);
        return alone;
    }

    private static String clockOf(CtfTrace trace) {
        return trace.metadata().clock().identity();
    }

    private static int sharedDepth(CtfTrace a, CtfTrace b) {
        Path shared = a.folders().get(0).toAbsolutePath().normalize();
        while (shared != null
                && !b.folders().get(0).toAbsolutePath().normalize().startsWith(shared)) {
            shared = shared.getParent();
        }
        return shared == null ? -1 : shared.getNameCount();
    }

    private String nameFor(CtfTrace trace) {
        String stated = trace.metadata().env("hostname");
        String base = stated.isEmpty() ? "host" : stated;
        Set<String> taken = new HashSet<>();
        for (HostTraces host : hosts) {
            if (clockOf(host.first()).equals(clockOf(trace))) {
                return host.name();
            }
            taken.add(host.name());
        }
        String name = base;
        for (int n = 2; taken.contains(name); n++) {
            name = base + "#" + n;
        }
        return name;
    }

    /** The paths as the user gave them, for messages. */
    public String label() {
        return label(paths);
    }

    public static String label(List<Path> paths) {
        return paths.stream().map(Path::toString).collect(Collectors.joining(", "));
    }

    public List<HostTraces> hosts() {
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
