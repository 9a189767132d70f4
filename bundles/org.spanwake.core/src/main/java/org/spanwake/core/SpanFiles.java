package org.spanwake.core;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.QualifiedName;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.output.OutputFile;
import org.spanwake.engine.internal.pipeline.Pipeline;

/**
 * Keeps track of an experiment's span files. They are its members of that type, the files that its LTTng traces were
 * opened with, and a supplementary file of the traces fetched from Jaeger.
 */
public final class SpanFiles {
    private static final QualifiedName PATHS = new QualifiedName("org.spanwake.core", "spanFiles");
    private static final String FETCHED = "spanwake-jaeger.jsonl";

    private SpanFiles() {}

    /**
     * Saves the paths of an experiment's span files, and returns whether they differ from those saved before. A folder
     * stands for all the span files in it, including ones added later, and for its JFR files.
     */
    public static boolean remember(IResource experiment, List<Path> paths) throws CoreException {
        String joined =
                paths.stream().map(path -> path.toAbsolutePath().toString()).collect(Collectors.joining("\n"));
        boolean changed = !joined.equals(requireNonNullElse(experiment.getPersistentProperty(PATHS), ""));
        experiment.setPersistentProperty(PATHS, joined.isEmpty() ? null : joined);
        return changed;
    }

    /** The paths of a trace's span files that still exist. */
    static List<Path> of(ITmfTrace trace) throws IOException {
        List<Path> paths = new ArrayList<>();
        for (ITmfTrace member : TmfTraceManager.getTraceSet(trace)) {
            if (member instanceof SpanFileTrace) {
                paths.add(Path.of(member.getPath()));
            }
        }
        IResource resource = trace.getResource();
        if (resource != null && resource.isAccessible()) {
            try {
                requireNonNullElse(resource.getPersistentProperty(PATHS), "")
                        .lines()
                        .forEach(line -> paths.add(Path.of(line)));
            } catch (CoreException e) {
                throw new IOException(
                        trace.getName() + ": its span files cannot be listed. Open the recording again.", e);
            }
            paths.add(fetched(trace));
        }
        return paths.stream().filter(Files::exists).toList();
    }

    private static Path fetched(ITmfTrace trace) {
        return Path.of(TmfTraceManager.getSupplementaryFileDir(trace), FETCHED);
    }

    /**
     * Fetches an experiment's traces from Jaeger, and saves them for its next analysis.
     *
     * @throws IOException with a message for the user, also if the server has none of them
     */
    public static void fetch(ITmfTrace trace, Spans spans, HttpEndpoint endpoint, Progress progress)
            throws IOException {
        Path file = fetched(trace);

        Files.createDirectories(file.getParent());
        OutputFile.write(file, out -> Pipeline.fetchTraces(endpoint, spans, out, progress));
    }
}
