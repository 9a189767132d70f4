package org.spanwake.engine.internal.analysis;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.hosts.ClockAligner;
import org.spanwake.engine.internal.hosts.ClockCorrection;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.kernel.KernelHistory;
import org.spanwake.engine.internal.recording.Counters;
import org.spanwake.engine.internal.recording.HostTraces;
import org.spanwake.engine.internal.recording.HowToRecord;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.recording.Recording;
import org.spanwake.engine.internal.recording.RecordingException;
import org.spanwake.engine.internal.spanfile.JaegerServer;
import org.spanwake.engine.internal.spanfile.SpanJoin;
import org.spanwake.engine.internal.spanfile.SpanSources;
import org.spanwake.engine.internal.waits.Arrivals;
import org.spanwake.engine.internal.waits.GraphBuilder;

/** Reads a recording's hosts, puts them on one clock, and builds the merged graph. */
public final class Analyzer {
    private final Recording recording;
    private final Progress progress;
    private final List<HostTraces> traces;
    private final Counters spanCounters = new Counters();

    private Analyzer(Recording recording, Progress progress) {
        this.recording = recording;
        this.progress = progress;
        this.traces = recording.hosts();
    }

    public static Analysis analyze(List<Path> paths, Progress progress) throws IOException {
        try (Recording recording = Recording.open(paths)) {
            return analyze(recording, GivenClocks.NONE, progress);
        }
    }

    /** Analyses a recording that must have spans. */
    public static Analysis analyze(Recording recording, GivenClocks givenClocks, Progress progress) throws IOException {
        return analyze(recording, givenClocks, null, progress);
    }

    /** Also joins the traces that a server has, if one is given. */
    public static Analysis analyze(
            Recording recording, GivenClocks givenClocks, @Nullable JaegerServer jaeger, Progress progress)
            throws IOException {
        Analyzer analyzer = new Analyzer(recording, progress);
        SpanSources sources = recording.spanFiles().isEmpty() && jaeger == null
                ? null
                : SpanSources.read(recording.spanFiles(), analyzer.spanCounters, progress);
        Optional<String> missing = Prerequisites.missing(recording);
        if (missing.isPresent() && (sources == null || sources.isEmpty())) {
            if (recording.hosts().isEmpty() && !analyzer.spanCounters.notes().isEmpty()) {
                throw new RecordingException(analyzer.spanCounters.notes().get(0) + ". " + HowToRecord.SESSION);
            }
            throw new RecordingException(missing.get());
        }
        Analysis analysis = analyzer.run(givenClocks, sources, jaeger);
        if (analysis.spans().size() == 0) {
            throw new RecordingException(recording.label() + ": sync events are declared, but no span was recorded."
                    + " Record while the service handles sampled requests, with:" + HowToRecord.block(HowToRecord.SYNC)
                    + HowToRecord.block(analysis.counters().lines()));
        }
        return analysis;
    }

    /** Analyses whatever a recording has, even if that is a kernel trace alone. */
    public static Analysis analyzeAsIs(Recording recording, Progress progress) throws IOException {
        return new Analyzer(recording, progress).run(GivenClocks.NONE, null, null);
    }

    private Analysis run(GivenClocks givenClocks, @Nullable SpanSources sources, @Nullable JaegerServer jaeger)
            throws IOException {
        HostReader reader = new HostReader(recording, progress);
        List<LongUnaryOperator> transforms =
                traces.stream().map(givenClocks::of).toList();
        Reading reading = reader.read(transforms, Map.of());
        List<ClockCorrection> clocks = !givenClocks.chosenByUser()
                ? ClockAligner.align(reading.hosts(), reading.spans(), reading.tree())
                : Collections.nCopies(traces.size(), ClockCorrection.none(ClockCorrection.Basis.GIVEN));
        if (clocks.stream().anyMatch(ClockCorrection::changesTimes)) {
            // Reading again is simpler and safer than shifting every stored time.
            Map<Integer, KernelHistory> unchanged = reading.hosts().stream()
                    .filter(host -> !clocks.get(host.index()).changesTimes())
                    .collect(Collectors.toMap(Host::index, Host::kernel));
            reading = reader.read(
                    IntStream.range(0, traces.size())
                            .mapToObj(i -> transforms.get(i).andThen(clocks.get(i)::apply))
                            .toList(),
                    unchanged);
        }
        SpanJoin join = SpanJoin.NONE;
        if (sources != null && jaeger != null) {
            sources.fetch(jaeger, reading.spans(), progress);
        }
        if (sources != null && !sources.isEmpty()) {
            join = sources.join(reading.spans(), traces.size());
            reading = reading.after(join);
        }
        List<ClockCorrection> allClocks = Stream.concat(
                        clocks.stream(), Stream.of(ClockCorrection.none(ClockCorrection.Basis.NONE)))
                .limit(reading.hosts().size())
                .toList();
        reading.counters().addAll(spanCounters);
        MergedGraph graph = new MergedGraph(reading.hosts(), reading.spans(), reading.tree(), join);
        Arrivals arrivals = GraphBuilder.fill(graph, reading.groundwork(), reading.counters(), progress);
        return new Analysis(graph, arrivals, allClocks, reading.counters(), join);
    }
}
