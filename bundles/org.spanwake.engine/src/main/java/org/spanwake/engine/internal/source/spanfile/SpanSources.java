package org.spanwake.engine.internal.source.spanfile;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.spans.TraceId;

/** Gathers the spans of span files and of a Jaeger server, and groups them into traces. */
public final class SpanSources {
    private final Counters counters;
    private final FileSpanCollector collector;
    private final List<String> names = new ArrayList<>();

    private SpanSources(Counters counters) {
        this.counters = counters;
        this.collector = new FileSpanCollector(counters);
    }

    /** Reads the files. Call it before reading the recording, so that a wrong file is refused at once. */
    public static SpanSources read(List<SpanFile> files, Counters counters, Progress progress) throws IOException {
        SpanSources sources = new SpanSources(counters);
        LongConsumer done = progress.counting("Reading span files", files.size());
        for (SpanFile file : files) {
            if (sources.collector.read(file)) {
                sources.names.add(file.label());
            }
            done.accept(1);
        }
        return sources;
    }

    /** Adds the server's copies of the traces that sync events name. */
    public void fetch(JaegerServer server, Spans spans, Progress progress) throws IOException {
        List<TraceId> traces = JaegerServer.tracesOf(spans);
        int found = server.fetch(traces, (trace, json) -> collector.read(server + ", trace " + trace, json), progress);
        counters.raise(Counter.TRACES_NOT_ON_SERVER, traces.size() - found);
        names.add(server.toString());
    }

    /** The files and the server that were read. */
    public List<String> names() {
        return List.copyOf(names);
    }

    /** The spans that were read, in a list for each trace. */
    public List<List<FileSpan>> traces() {
        return TraceAssembler.of(collector.since(0), counters);
    }
}
