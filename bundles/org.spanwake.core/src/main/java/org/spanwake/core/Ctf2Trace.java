package org.spanwake.core;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.TraceFolder;
import org.spanwake.engine.internal.pipeline.Pipeline;

/** Lets a CTF 2 trace be part of an experiment in Trace Compass before 11.3, which cannot open it. */
public final class Ctf2Trace extends PlaceholderTrace {
    public static final String TYPE_ID = "org.spanwake.core.ctf2";

    private String host = "";

    public Ctf2Trace() {
        super("CTF 2 trace");
    }

    @Override
    boolean accepts(Path path) throws IOException {
        return Pipeline.isTrace(path) && describe(path).formatVersion() == 2;
    }

    @Override
    LongSummaryStatistics extent(Path path) throws IOException {
        TraceFolder trace = describe(path);
        host = trace.clock();
        return trace.extent().get();
    }

    @Override
    public String getHostId() {
        return host.isEmpty() ? super.getHostId() : host;
    }

    private static TraceFolder describe(Path path) throws IOException {
        try (Pipeline pipeline = new Pipeline(List.of(path), Progress.NONE)) {
            return pipeline.traceFolders().stream()
                    .flatMap(List::stream)
                    .findFirst()
                    .orElseThrow(() -> new InputException(path + " is no LTTng trace"));
        }
    }
}
