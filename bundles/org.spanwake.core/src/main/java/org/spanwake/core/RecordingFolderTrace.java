package org.spanwake.core;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.Status;
import org.spanwake.engine.internal.pipeline.Pipeline;

/**
 * Lets {@code tracecompass --open} accept a recording's folder, which holds several traces. Once it is open, the
 * workbench replaces it with an experiment of those.
 */
public final class RecordingFolderTrace extends PlaceholderTrace {
    public static final String TYPE_ID = "org.spanwake.core.folder";

    public RecordingFolderTrace() {
        super("recording's folder");
    }

    @Override
    boolean accepts(Path path) {
        return Files.isDirectory(path) && !Pipeline.isTrace(path) && SessionFolder.hasRequests(List.of(path));
    }

    @Override
    LongSummaryStatistics extent(Path path) {
        return new LongSummaryStatistics();
    }

    /** Starts no analysis, because each would be cancelled at once. */
    @Override
    protected IStatus executeAnalysis() {
        return Status.OK_STATUS;
    }
}
