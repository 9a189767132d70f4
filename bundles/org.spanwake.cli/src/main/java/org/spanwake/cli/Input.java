package org.spanwake.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.Analyzer;
import org.spanwake.engine.internal.analysis.GivenClocks;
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

    /** What a server says may change at any time, and so is not kept. */
    Analysis analysis(@Nullable JaegerServer jaeger, Progress progress) throws IOException {
        index = cache == null || jaeger != null ? Index.none() : Index.of(cache, paths, "");
        return index.analysis(() -> Analyzer.analyze(recording(), GivenClocks.NONE, jaeger, progress));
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
