package org.spanwake.core;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.eclipse.tracecompass.segmentstore.core.ISegment;
import org.eclipse.tracecompass.segmentstore.core.ISegmentStore;
import org.eclipse.tracecompass.segmentstore.core.SegmentStoreFactory;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.column.Sorted;
import org.spanwake.engine.internal.findings.Finding;
import org.spanwake.engine.internal.findings.Findings;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.hosts.ClockCorrection;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.path.PathTotals;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.path.Waiters;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.summary.Bands;
import org.spanwake.engine.internal.summary.Summary;
import org.spanwake.engine.internal.sync.SpanTree;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.text.Words;

/** The result of the analysis, with the look-ups that views need. */
public final class Requests {
    private static final int BATCH = 512;

    private final Summary summary;
    private final List<Finding> findings;
    private final Waiters waiters;
    private final CallsJob calls;
    private final List<RequestSegment> slowestFirst;
    private final Map<Integer, RequestSegment> byRoot;
    private final Map<String, Sums> typical = new HashMap<>();
    private final ISegmentStore<ISegment> store;
    private final long start;
    private final long end;

    Requests(Summary summary, Progress progress) {
        this.summary = summary;
        Spans spans = spans();
        findings = Findings.of(summary);
        calls = new CallsJob(summary);
        waiters = new Waiters(graph());
        int[] roots = Sorted.by(tree().requests().toArray(), request -> -spans.duration(request));
        LongConsumer done = progress.counting("Listing requests", roots.length);
        slowestFirst = IntStream.range(0, (roots.length + BATCH - 1) / BATCH)
                .parallel()
                .boxed()
                .flatMap(batch -> {
                    PathWalker walker = new PathWalker(graph());
                    done.accept(BATCH);
                    return IntStream.range(batch * BATCH, Math.min(roots.length, (batch + 1) * BATCH))
                            .mapToObj(i -> new RequestSegment(graph(), walker, roots[i]));
                })
                .toList();
        byRoot = slowestFirst.stream().collect(Collectors.toMap(RequestSegment::root, Function.identity()));
        slowestFirst.stream()
                .filter(RequestSegment::isWhole)
                .collect(Collectors.groupingBy(RequestSegment::getName))
                .forEach((name, peers) -> typical.put(name, Sums.of(peers, new Bands(peers.size())::isTypical)));
        store = SegmentStoreFactory.createSegmentStore(slowestFirst.toArray());
        start = tree().inOrder().mapToLong(spans::start).min().orElse(0);
        end = tree().inOrder().mapToLong(spans::end).max().orElse(0);
    }

    public Summary summary() {
        return summary;
    }

    public Analysis analysis() {
        return summary.analysis();
    }

    public MergedGraph graph() {
        return analysis().graph();
    }

    public Spans spans() {
        return analysis().spans();
    }

    public SpanTree tree() {
        return analysis().tree();
    }

    /** When the first span starts. */
    public long start() {
        return start;
    }

    /** When the last span ends. */
    public long end() {
        return end;
    }

    /** The requests that are under way at some time between two, slowest first. */
    public int[] between(long from, long to) {
        return slowestFirst.stream()
                .filter(r -> r.overlaps(from, to))
                .mapToInt(RequestSegment::root)
                .toArray();
    }

    public List<RequestSegment> slowestFirst() {
        return slowestFirst;
    }

    /** The request that a span is part of. */
    public RequestSegment request(int span) {
        return requireNonNull(byRoot.get(tree().root(span)));
    }

    /** The request whose trace id is, or starts with, some hex digits; or {@link Spans#NONE}. */
    public int find(String traceId) {
        String digits = traceId.strip().toLowerCase(Locale.ROOT).replaceFirst("^0+", "");
        return tree().requests()
                .filter(r -> !digits.isEmpty()
                        && spans().traceId(r).replaceFirst("^0+", "").startsWith(digits))
                .findFirst()
                .orElse(Spans.NONE);
    }

    /** The typical requests of an operation, by its label. */
    public Sums typical(String operation) {
        return typical.getOrDefault(operation, new Sums(List.of()));
    }

    /** Those about I/O are among them once the system calls have been read. */
    public List<Finding> findings() {
        CallDetails details = calls.result();
        return details == null ? findings : details.findings();
    }

    public CallsJob calls() {
        return calls;
    }

    public Waiters waiters() {
        return waiters;
    }

    ISegmentStore<ISegment> store() {
        return store;
    }

    /** What a reader should know before trusting the views. */
    public List<String> warnings() {
        List<String> warnings = analysis().warnings();
        for (Host host : graph().hosts()) {
            ClockCorrection clock = analysis().clocks().get(host.index());
            if (clock.changesTimes()) {
                warnings.add("the clock of " + host.name() + " " + clock.describe()
                        + "; the stock views show it as recorded");
            }
        }
        CallDetails details = calls.result();
        warnings.addAll(details == null ? List.of() : details.warnings());
        return warnings;
    }

    /** A span's service and operation, safe to show. */
    public String label(int span) {
        return Words.printable(spans().service(span) + " " + spans().operation(span));
    }

    public PathTotals totals(int span) {
        return new PathTotals(graph(), new PathWalker(graph()), span);
    }

    /** A request's label with the start of its trace id. */
    public String labelWithId(int span) {
        return label(span) + " " + shortId(span);
    }

    public String shortId(int span) {
        return spans().traceId(span).replaceFirst("^0{16}", "").substring(0, 8);
    }

    public String label(Lane lane) {
        return Words.printable(graph().label(lane));
    }
}
