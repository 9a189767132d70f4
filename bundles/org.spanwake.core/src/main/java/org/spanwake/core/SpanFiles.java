package org.spanwake.core;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
 * The span files of an experiment, which Trace Compass cannot hold as members: those that its recording was opened
 * with, and the traces that were fetched from Jaeger, which are a supplementary file.
 */
public final class SpanFiles {
    private static final QualifiedName PATHS = new QualifiedName("org.spanwake.core", "spanFiles");
    private static final String FETCHED = "spanwake-jaeger.jsonl";

    private SpanFiles() {}

    /**
     * Notes the paths that hold an experiment's span files, and returns whether they differ from those noted before. A
     * folder stands for all the span files that it will hold.
     */
    public static boolean remember(IResource experiment, List<Path> paths) throws CoreException {
        String joined =
                paths.stream().map(path -> path.toAbsolutePath().toString()).collect(Collectors.joining("\n"));
        boolean changed = !joined.equals(requireNonNullElse(experiment.getPersistentProperty(PATHS), ""));
        experiment.setPersistentProperty(PATHS, joined.isEmpty() ? null : joined);
        return changed;
    }

    /** Those that still exist. */
    static List<Path> of(ITmfTrace trace) throws IOException {
        IResource resource = trace.getResource();
        if (resource == null || !resource.isAccessible()) {
            return List.of();
        }
        try {
            return Stream.concat(
                            requireNonNullElse(resource.getPersistentProperty(PATHS), "")
                                    .lines()
                                    .map(Path::of),
                            Stream.of(fetched(trace)))
                    .filter(Files::exists)
                    .toList();
        } catch (CoreException e) {
            throw new IOException(trace.getName() + ": its span files cannot be listed. Open the recording again.", e);
        }
    }

    private static Path fetched(ITmfTrace trace) {
        return Path.of(TmfTraceManager.getSupplementaryFileDir(trace), FETCHED);
    }

    /**
     * Fetches an experiment's traces for its next analysis.
     *
     * @throws IOException with a message for the user, also if the server has none of them
     */
    public static void fetch(ITmfTrace trace, Spans spans, HttpEndpoint server, Progress progress) throws IOException {
        Path file = fetched(trace);

        Files.createDirectories(file.getParent());
        OutputFile.write(file, out -> Pipeline.fetchTraces(server, spans, out, progress));
    }
}
