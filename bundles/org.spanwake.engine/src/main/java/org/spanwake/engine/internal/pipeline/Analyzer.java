package org.spanwake.engine.internal.pipeline;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.infer.clocks.ClockAligner;
import org.spanwake.engine.internal.infer.network.AddressTranslation;
import org.spanwake.engine.internal.infer.stacks.StackPlacer;
import org.spanwake.engine.internal.infer.userthreads.UserThreadSplicer;
import org.spanwake.engine.internal.infer.waits.BackgroundInference;
import org.spanwake.engine.internal.infer.waits.GraphBuilder;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.model.ClockCorrection;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.LttngCommands;
import org.spanwake.engine.internal.model.carryover.Carryover;
import org.spanwake.engine.internal.model.carryover.KnownHost;
import org.spanwake.engine.internal.model.carryover.OpenSpans;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.UserThreadLog;
import org.spanwake.engine.internal.model.spans.Ownership;
import org.spanwake.engine.internal.model.spans.SpanJoin;
import org.spanwake.engine.internal.model.spans.SpanTree;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.stacks.HostStacks;
import org.spanwake.engine.internal.model.stacks.StackLog;
import org.spanwake.engine.internal.model.stacks.StackTable;
import org.spanwake.engine.internal.model.stacks.Stacks;
import org.spanwake.engine.internal.source.TraceSource;
import org.spanwake.engine.internal.source.folders.CgroupFile;
import org.spanwake.engine.internal.source.folders.Recording;
import org.spanwake.engine.internal.source.golang.GoSource;
import org.spanwake.engine.internal.source.jfr.JfrSource;
import org.spanwake.engine.internal.source.spanfile.JaegerServer;
import org.spanwake.engine.internal.source.spanfile.SpanFile;
import org.spanwake.engine.internal.source.spanfile.SpanSources;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.track.kernel.KernelTracker;
import org.spanwake.engine.internal.track.spans.FileSpanJoiner;
import org.spanwake.engine.internal.track.spans.SpanTracker;

/** Runs the stages from a recording's events to its merged graph. */
final class Analyzer {
    private final Recording recording;
    private final List<TraceSource> sources;
    private final Progress progress;
    private final OpenSpans openSpans;
    private final List<KnownHost> known;

    /** A kernel trace that was read, with what its pass counted. */
    private record Kernel(KernelHistory history, Counters counters) {}

    /** The kernel traces by host. They are kept so that only a host whose clock is corrected is read again. */
    private final Map<Integer, Kernel> kernels = new HashMap<>();

    private final StackTable stackTable = new StackTable(null);

    // What the last call of read() found.
    private final List<StackLog> stackLogs = new ArrayList<>();
    private final List<Host> hosts = new ArrayList<>();
    private final List<BackgroundInference> inferences = new ArrayList<>();
    private Spans spans = new Spans(null);
    private Counters counters = new Counters();

    Analyzer(Recording recording, Carryover carryover, Progress progress) {
        this.recording = recording;
        this.sources = recording.hosts();
        this.progress = progress;
        this.openSpans = carryover.openSpans();
        this.known = sources.stream()
                .map(source -> carryover.host(source.folders().get(0)))
                .toList();
    }

    /**
     * Analyses a recording that must have spans. It joins them with those of its span files, and of a server if one is
     * given.
     */
    Analysis analyze(GivenClocks given, @Nullable JaegerServer jaeger) throws IOException {
        Counters fileCounters = new Counters();
        SpanSources files = SpanSources.read(recording.spanFiles(), fileCounters, progress);
        Optional<String> missing = Prerequisites.missing(recording);
        if (missing.isPresent() && files.names().isEmpty()) {
            boolean badFile = sources.isEmpty()
                    && recording.counters().notes().isEmpty()
                    && !fileCounters.notes().isEmpty();
            throw new InputException(
                    badFile
                            ? fileCounters.notes().get(0) + ". " + LttngCommands.SESSION
                            : missing.get() + LttngCommands.block(fileCounters.notes()));
        }
        Analysis analysis = run(given, files, jaeger, fileCounters);
        if (analysis.spans().size() == 0 && sources.isEmpty()) {
            throw new InputException(
                    recording.label() + ": no span has a time that can be read. A span file is " + SpanFile.FORMATS
                            + "." + LttngCommands.block(analysis.counters().notes()));
        } else if (analysis.spans().size() == 0) {
            throw new InputException(Prerequisites.describe(
                    recording,
                    "sync events are declared, but no span was recorded",
                    "Record while the service handles sampled requests, with:"
                            + LttngCommands.block(recording.tracer().sync())
                            + LttngCommands.block(analysis.counters().lines())));
        }
        return analysis;
    }

    /** Analyses whatever traces a recording has, even a kernel trace alone. Span files are left out. */
    Analysis analyzeAsIs(GivenClocks given) throws IOException {
        return run(given, SpanSources.read(List.of(), new Counters(), progress), null, new Counters());
    }

    /** Analyses whatever traces and span files a recording has. */
    Analysis analyzeWithFiles(GivenClocks given) throws IOException {
        Counters fileCounters = new Counters();
        return run(given, SpanSources.read(recording.spanFiles(), fileCounters, progress), null, fileCounters);
    }

    private Analysis run(GivenClocks given, SpanSources files, @Nullable JaegerServer jaeger, Counters fileCounters)
            throws IOException {
        try (JfrSource jfr = new JfrSource(recording.jfrFiles(), sources, stackTable)) {
            Analysis analysis = runStages(given, files, jaeger, fileCounters, jfr);
            analysis.counters().rewriteNotes(recording::relabel);
            return analysis;
        } catch (IOException e) {
            throw recording.relabel(e);
        }
    }

    private Analysis runStages(
            GivenClocks given, SpanSources files, @Nullable JaegerServer jaeger, Counters fileCounters, JfrSource jfr)
            throws IOException {
        List<ClockCorrection> clocks =
                new ArrayList<>(Collections.nCopies(sources.size(), ClockCorrection.none(ClockCorrection.Basis.GIVEN)));
        SpanTree tree = read(given.corrected(sources, clocks), jfr);
        if (!given.chosenByUser()) {
            clocks = new ArrayList<>(ClockAligner.align(hosts, known, spans, tree));
        }
        List<ClockCorrection> corrections = clocks;
        if (kernels.keySet().removeIf(host -> corrections.get(host).changesTimes())) {
            // Reading again is simpler and safer than shifting every stored time.
            tree = read(given.corrected(sources, clocks), jfr);
        }
        if (jaeger != null) {
            files.fetch(jaeger, spans, progress);
        }
        SpanJoin join = SpanJoin.NONE;
        if (!files.names().isEmpty()) {
            join = new SpanJoin(sources.size(), files.names());
            new FileSpanJoiner(spans, sources.size(), join, fileCounters).join(files.traces());
            tree = rebuildTree();
        }
        if (join.inferred > 0) {
            Host untraced = Host.untraced(hosts.size());
            hosts.add(untraced);
            inferences.add(new BackgroundInference(untraced.kernel(), untraced.cgroups(), new KnownHost()));
            clocks.add(ClockCorrection.none(ClockCorrection.Basis.NONE));
        }
        counters.addAll(fileCounters);
        jfr.report(counters);
        MergedGraph graph = new MergedGraph(hosts, spans, tree, join);
        LongColumn queued = GraphBuilder.fill(graph, inferences, counters, progress);
        remember(clocks);
        return new Analysis(graph, queued, clocks, counters, join, placeStacks());
    }

    private void remember(List<ClockCorrection> clocks) {
        for (int host = 0; host < known.size(); host++) {
            inferences.get(host).remember();
            known.get(host)
                    .rememberClock(clocks.get(host), hosts.get(host).kernel().end());
        }
    }

    private KernelHistory track(int host, TraceSource.Pass pass) throws IOException {
        KernelHistory history = KernelTracker.read(sources.get(host), pass, known.get(host));
        known.get(host).remember(history);
        return history;
    }

    private Stacks placeStacks() {
        stackTable.finish();
        List<HostStacks> placed = new ArrayList<>();
        stackLogs.forEach(log -> placed.add(StackPlacer.place(log, hosts.get(placed.size()))));
        return placed.stream().allMatch(HostStacks::isEmpty) ? Stacks.NONE : new Stacks(stackTable, placed, List.of());
    }

    /** Reads each host's kernel events and then its span events. */
    private SpanTree read(List<LongUnaryOperator> clocks, JfrSource jfr) throws IOException {
        GoSource go = new GoSource(recording.goTraces(), sources, stackTable);
        long totalBytes = go.bytes()
                + sources.stream()
                        .mapToLong(source -> source.bytes(true) + source.bytes(false))
                        .sum();
        LongConsumer bytes = progress.counting("Reading events", totalBytes);
        hosts.clear();
        List<UserThreadLog> userThreads = new ArrayList<>();
        inferences.clear();
        stackLogs.clear();
        spans = new Spans(null);
        counters = new Counters();
        counters.addAll(recording.counters());
        go.report(counters);
        for (int index = 0; index < sources.size(); index++) {
            TraceSource source = sources.get(index);
            boolean traced = source.has(TraceSource.Content.KERNEL_TRACE);
            Kernel kernel = kernels.get(index);
            if (kernel == null) {
                TraceSource.Pass pass = new TraceSource.Pass(clocks.get(index), bytes, new Counters());
                kernel = new Kernel(
                        traced ? jfr.identify(index, track(index, pass), pass) : KernelHistory.empty(),
                        pass.counters());
                kernels.put(index, kernel);
            }
            counters.addAll(kernel.counters);
            StackLog stackLog = new StackLog();
            stackLogs.add(stackLog);
            CgroupLog cgroups = traced
                    ? CgroupFile.near(source.folders(), kernel.history, clocks.get(index), counters)
                    : CgroupLog.NONE;
            inferences.add(new BackgroundInference(kernel.history, cgroups, known.get(index)));
            SpanTracker tracker = new SpanTracker(spans, index, kernel.history, counters);
            TraceSource.Pass pass = new TraceSource.Pass(clocks.get(index), bytes, counters);
            go.read(index, kernel.history, () -> tracker.userThreads().addRuntime("goroutine", "P"), stackLog, pass);
            source.readSpans(tracker, pass);
            Ownership owners = tracker.finish(() -> bytes.accept(0));
            hosts.add(new Host(index, source.hostName(), kernel.history, owners, cgroups));
            userThreads.add(tracker.userThreads().log());
        }
        AddressTranslation.undo(hosts);
        for (int index = 0; index < hosts.size(); index++) {
            if (!userThreads.get(index).threads().isEmpty()) {
                KernelHistory spliced =
                        UserThreadSplicer.splice(hosts.get(index).kernel(), userThreads.get(index));
                hosts.set(index, hosts.get(index).with(spliced));
                inferences.get(index).useSpliced(spliced);
            }
            jfr.addTo(stackLogs.get(index), hosts.get(index), clocks.get(index));
        }
        openSpans.complete(spans);
        return new SpanTree(spans, counters);
    }

    /** Builds the tree again, after span files have added spans and parents. No cycle is counted twice. */
    private SpanTree rebuildTree() {
        Counters rebuilt = new Counters();
        SpanTree tree = new SpanTree(spans, rebuilt);
        counters.raise(
                Counter.CYCLIC_PARENTS, rebuilt.get(Counter.CYCLIC_PARENTS) - counters.get(Counter.CYCLIC_PARENTS));
        return tree;
    }
}
