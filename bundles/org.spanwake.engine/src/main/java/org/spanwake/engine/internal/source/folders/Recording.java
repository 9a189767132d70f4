package org.spanwake.engine.internal.source.folders;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.Tracer;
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
    private final UnpackedArchives archives;
    private final InputFinder found;

    private Recording(List<Path> paths, @Nullable Path unpackFolder) {
        this.paths = List.copyOf(paths);
        archives = new UnpackedArchives(unpackFolder);
        found = new InputFinder(archives, counters);
    }

    /** Whether a file or a folder is a trace of any known format. */
    public static boolean isTrace(Path path) {
        return FORMATS.stream().anyMatch(format -> format.isTrace(path));
    }

    public static boolean isSpanFile(Path path) {
        return InputFinder.isSpanFile(new SpanFile(path, path.toString(), false));
    }

    /** If a file with these first bytes is part of a trace, says why its folder is not one. */
    static Optional<String> whyNoTrace(byte[] head) {
        return FORMATS.stream()
                .flatMap(format -> format.whyNoTrace(head).stream())
                .findFirst();
    }

    /**
     * Opens the traces and span files below {@code paths}, and any span files and runtimes' traces below {@code
     * spanPaths}.
     *
     * @param unpackFolder where archives are unpacked and kept; null for temporary folders
     */
    public static Recording open(List<Path> paths, List<Path> spanPaths, @Nullable Path unpackFolder)
            throws IOException {
        Recording recording = new Recording(paths, unpackFolder);
        try {
            for (Path path : spanPaths) {
                recording.found.addFurther(path);
            }
            recording.found.addGiven(paths);
            recording.hosts.addAll(recording.openTraces());
            recording.counters.rewriteNotes(recording::relabel);
            return recording;
        } catch (IOException e) {
            recording.close();
            throw recording.relabel(e);
        } catch (RuntimeException e) {
            recording.close();
            throw e;
        }
    }

    private List<TraceSource> openTraces() throws IOException {
        List<Path> traces = new ArrayList<>(found.traces.values());
        if (!found.traceDats.isEmpty()) {
            // They take their clocks from the other traces, which are then grouped again.
            List<TraceSource> others = openTraces(traces, new Counters());
            traces.addAll(TraceDatFiles.convert(List.copyOf(found.traceDats.values()), others, archives, counters));
        }
        return openTraces(traces, counters);
    }

    private static List<TraceSource> openTraces(List<Path> traces, Counters counters) throws IOException {
        List<TraceSource> sources = new ArrayList<>();
        for (TraceFormat format : FORMATS) {
            sources.addAll(format.open(traces.stream().filter(format::isTrace).toList(), counters));
        }
        return sources;
    }

    /** What recorded it, so that advice is for the same tracer. */
    public Tracer tracer() {
        return found.traceDats.isEmpty() || hosts.stream().anyMatch(host -> host.has(TraceSource.Content.KERNEL_TRACE))
                ? Tracer.ofAll(hosts.stream().map(TraceSource::tracer))
                : Tracer.TRACE_CMD;
    }

    /** Rewrites a message, so that it names archives and their entries in place of the unpacked copies. */
    public String relabel(String message) {
        return archives.relabel(message);
    }

    public IOException relabel(IOException failure) {
        String message = InputException.describe(failure);
        return relabel(message).equals(message) ? failure : new InputException(relabel(message));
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
        return List.copyOf(found.spanFiles.values());
    }

    public List<Path> goTraces() {
        return List.copyOf(found.goTraces.values());
    }

    public List<Path> jfrFiles() {
        return List.copyOf(found.jfrFiles.values());
    }

    public Counters counters() {
        return counters;
    }

    @Override
    public void close() throws IOException {
        archives.close();
    }
}
