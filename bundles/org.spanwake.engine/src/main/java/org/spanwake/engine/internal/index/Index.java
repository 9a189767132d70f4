package org.spanwake.engine.internal.index;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.summary.RequestTable;
import org.spanwake.engine.internal.summary.Summarizer;
import org.spanwake.engine.internal.summary.Summary;

/**
 * The stored results of one recording. What is missing, stale, damaged or from another recording is computed anew, and
 * is stored by {@link #save}, which can wait until the user has the answer.
 */
public final class Index {
    private static final String ANALYSIS = ".analysis";
    private static final String SUMMARY = ".summary";
    private static final String REQUESTS = ".requests";

    /** Reads the recording. */
    @FunctionalInterface
    public interface Source {
        Analysis analyze() throws IOException;
    }

    private static final class Stored implements Serializable {
        private static final long serialVersionUID = 1L;

        final String fingerprint;
        final Serializable content;

        Stored(String fingerprint, Serializable content) {
            this.fingerprint = fingerprint;
            this.content = content;
        }
    }

    private final @Nullable IndexFolder folder;
    private final String name;
    private final String fingerprint;
    private final Map<String, Serializable> unsaved = new LinkedHashMap<>();

    private Index(@Nullable IndexFolder folder, String name, String fingerprint) {
        this.folder = folder;
        this.name = name;
        this.fingerprint = fingerprint;
    }

    /** One that stores nothing. */
    public static Index none() {
        return new Index(null, "", "");
    }

    /**
     * Stores nothing for a recording that holds the folder, or that comes through a pipe.
     *
     * @param settings whatever else the results depend on
     */
    public static Index of(IndexFolder folder, List<Path> paths, String settings) throws IOException {
        Path existing = folder.path().toAbsolutePath();
        while (!Files.exists(existing)) {
            existing = requireNonNull(existing.getParent());
        }
        CRC32C name = new CRC32C();
        for (Path path : paths) {
            if (!(Files.isDirectory(path) || Files.isRegularFile(path))
                    || existing.toRealPath().startsWith(path.toRealPath())) {
                return none();
            }
            name.update(path.toRealPath().toString().getBytes(StandardCharsets.UTF_8));
        }
        return new Index(folder, Long.toHexString(name.getValue()), Fingerprint.of(paths, settings));
    }

    public Analysis analysis(Source source) throws IOException {
        if (load(ANALYSIS) instanceof Analysis stored) {
            return stored;
        }
        Analysis analysis = source.analyze();
        if (isWorthKeeping(analysis)) {
            unsaved.put(ANALYSIS, analysis);
        }
        return analysis;
    }

    /** The summary of all the requests of this index's analysis. */
    public Summary summary(Analysis analysis, Progress progress) {
        if (load(SUMMARY) instanceof Summary.Figures stored) {
            return stored.of(analysis);
        }
        Summary summary = Summarizer.summarize(analysis, progress);
        if (isWorthKeeping(analysis)) {
            unsaved.put(SUMMARY, summary.figures());
        }
        return summary;
    }

    /** The table of the requests of this index's analysis. */
    public RequestTable requests(Analysis analysis, Progress progress) {
        if (load(REQUESTS) instanceof RequestTable stored) {
            return stored;
        }
        RequestTable table = new RequestTable(analysis.graph(), progress);
        if (isWorthKeeping(analysis)) {
            unsaved.put(REQUESTS, table);
        }
        return table;
    }

    /** The tags and logs of span files are objects, which take as long to load as the files to read. */
    private static boolean isWorthKeeping(Analysis analysis) {
        return analysis.spans().size() > 0 && analysis.join().sources().isEmpty();
    }

    private @Nullable Object load(String part) {
        return folder != null
                        && folder.read(name + part) instanceof Stored stored
                        && stored.fingerprint.equals(fingerprint)
                ? stored.content
                : null;
    }

    /** Returns a warning if it failed; the results stand all the same. */
    public Optional<String> save() {
        if (folder == null) {
            return Optional.empty();
        }
        try {
            for (Map.Entry<String, Serializable> part : unsaved.entrySet()) {
                folder.write(name + part.getKey(), new Stored(fingerprint, part.getValue()));
            }
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(folder.path() + ": no index was saved, so the next run reads the recording again ("
                    + (e instanceof AccessDeniedException ? "permission denied" : e.getMessage()) + ")");
        } finally {
            unsaved.clear();
        }
    }
}
