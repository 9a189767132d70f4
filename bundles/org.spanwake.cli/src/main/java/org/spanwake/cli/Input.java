package org.spanwake.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.Analyzer;
import org.spanwake.engine.internal.analysis.GivenClocks;
import org.spanwake.engine.internal.analysis.Prerequisites;
import org.spanwake.engine.internal.index.Index;
import org.spanwake.engine.internal.index.IndexFolder;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.recording.Recording;
import org.spanwake.engine.internal.spanfile.JaegerServer;
import org.spanwake.engine.internal.summary.Summary;

/** What a subcommand was given to read. The recording is opened only if its index does not have the answer. */
final class Input implements AutoCloseable {
    private final List<Path> paths;
    private final @Nullable Path output;
    private final @Nullable IndexFolder cache;
    private @Nullable Recording recording;
    private Index index = Index.none();

    Input(List<Path> paths, @Nullable Path output, @Nullable IndexFolder cache) {
        this.paths = paths;
        this.output = output;
        this.cache = cache;
    }

    String label() {
        return Recording.label(paths);
    }

    Recording recording() throws IOException {
        if (recording == null) {
            recording = Recording.open(paths);
            Output.check(output, recording);
        }
        return recording;
    }

    Analysis analysis(@Nullable JaegerServer jaeger, Progress progress) throws IOException {
        // What a server says may change at any time.
        return indexed(jaeger == null, () -> Analyzer.analyze(recording(), GivenClocks.NONE, jaeger, progress));
    }

    /** The recording need have no spans, unless it has span files. */
    Analysis analysisWithOrWithoutSpans(Progress progress) throws IOException {
        if (!recording().spanFiles().isEmpty()) {
            return analysis(null, progress);
        }
        // The index must not let another subcommand pass over what the recording lacks.
        return indexed(Prerequisites.missing(recording()).isEmpty(), () -> Analyzer.analyzeAsIs(recording(), progress));
    }

    private Analysis indexed(boolean mayBeKept, Index.Source source) throws IOException {
        index = cache != null && mayBeKept ? Index.of(cache, paths, "") : Index.none();
        return index.analysis(source);
    }

    /** The summary of all the requests of what {@link #analysis} gave. */
    Summary summary(Analysis analysis, Progress progress) {
        return index.summary(analysis, progress);
    }

    /** Returns a warning if it failed. */
    Optional<String> saveIndex() {
        return index.save();
    }

    @Override
    public void close() throws IOException {
        if (recording != null) {
            recording.close();
        }
    }
}
