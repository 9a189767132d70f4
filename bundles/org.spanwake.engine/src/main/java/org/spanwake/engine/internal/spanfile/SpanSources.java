package org.spanwake.engine.internal.spanfile;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.spanwake.engine.internal.recording.Counter;
import org.spanwake.engine.internal.recording.Counters;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.recording.SpanFile;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.sync.TraceId;

/** Reads span files and a server, and joins what they hold to a recording's spans. */
public final class SpanSources {
    private final Counters counters;
    private final Intake intake;
    private final List<String> names = new ArrayList<>();

    private SpanSources(Counters counters) {
        this.counters = counters;
        this.intake = new Intake(counters);
    }

    /** Comes before the recording is read, so that a wrong file is refused at once. */
    public static SpanSources read(List<SpanFile> files, Counters counters, Progress progress) throws IOException {
        SpanSources sources = new SpanSources(counters);
        LongConsumer done = progress.counting("Reading span files", files.size());
        for (SpanFile file : files) {
            if (sources.intake.read(file)) {
                sources.names.add(file.label());
            }
            done.accept(1);
        }
        return sources;
    }

    public boolean isEmpty() {
        return names.isEmpty();
    }

    /** Adds the server's copies of the traces that sync events name. */
    public void fetch(JaegerServer server, Spans spans, Progress progress) throws IOException {
        List<TraceId> traces = JaegerServer.tracesOf(spans);
        int found = server.fetch(traces, (trace, json) -> intake.read(server + ", trace " + trace, json), progress);
        counters.raise(Counter.TRACES_NOT_ON_SERVER, traces.size() - found);
        names.add(server.toString());
    }

    /** Names the recorded spans, and adds the others as spans of a further host. */
    public SpanJoin join(Spans spans, int furtherHost) {
        SpanJoin join = new SpanJoin(furtherHost, List.copyOf(names));
        new Joiner(spans, furtherHost, join, counters).join(FileTraces.of(intake.since(0), counters));
        return join;
    }
}
