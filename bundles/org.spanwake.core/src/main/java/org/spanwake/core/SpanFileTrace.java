package org.spanwake.core;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.pipeline.Pipeline;

/** Lets a span file, or a folder of them, be opened with no LTTng trace. */
public final class SpanFileTrace extends PlaceholderTrace {
    public static final String TYPE_ID = "org.spanwake.core.spanFile";

    public SpanFileTrace() {
        super("span file");
    }

    @Override
    boolean accepts(Path path) throws IOException {
        return Pipeline.isSpanFile(path);
    }

    @Override
    LongSummaryStatistics extent(Path path) throws IOException {
        Spans spans = Pipeline.analyze(List.of(path), Progress.NONE).spans();
        return IntStream.range(0, spans.size())
                .boxed()
                .flatMapToLong(span -> LongStream.of(spans.start(span), spans.end(span)))
                .summaryStatistics();
    }
}
