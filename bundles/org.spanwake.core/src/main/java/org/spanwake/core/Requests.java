package org.spanwake.core;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.eclipse.tracecompass.segmentstore.core.ISegment;
import org.eclipse.tracecompass.segmentstore.core.ISegmentStore;
import org.eclipse.tracecompass.segmentstore.core.SegmentStoreFactory;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.LatencyBands;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.ClockCorrection;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.spans.SpanTree;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.PathTotals;
import org.spanwake.engine.internal.totals.RequestTable;
import org.spanwake.engine.internal.totals.ReverseLinks;

/** The result of the analysis, with the look-ups that views need. */
public final class Requests {
    private final Summary summary;
    private final RequestTable table;
    private final List<Finding> findings;
    private final ReverseLinks reverseLinks;
    private final CallsJob callsJob;
    private final List<RequestSegment> slowestFirst;
    /** The root, arrival and end of each of {@link #slowestFirst}. Every zoom scans them, which is slow on objects. */
    private final int[] rootsByRank;

    private final long[] arrivalsByRank;
    private final long[] endsByRank;
    private final IntObjectHashMap<RequestSegment> byRoot;
    private final Map<String, RequestTable.Sum> typical = new ConcurrentHashMap<>();
    private final ISegmentStore<ISegment> store;
    private final long start;
    private final long end;

    Requests(Summary summary, RequestTable table) {
        this.summary = summary;
        this.table = table;
        Spans spans = spans();
        findings = Findings.of(summary);
        callsJob = new CallsJob(summary);
        reverseLinks = new ReverseLinks(graph());
        int[] roots = tree().requests().toArray();
        RequestSegment[] segments = new RequestSegment[roots.length];
        LongObjectHashMap<String> names = new LongObjectHashMap<>();
        byRoot = new IntObjectHashMap<>(roots.length);
        for (int row = 0; row < roots.length; row++) {
            long key = spans.namesId(roots[row]);
            if (!names.containsKey(key)) {
                names.put(key, label(roots[row]));
            }
            segments[row] = new RequestSegment(spans, table, row, roots[row], names.get(key));
            byRoot.put(roots[row], segments[row]);
        }
        slowestFirst = IntStream.of(Sorted.places(IntStream.of(roots)
                        .mapToLong(root -> -spans.duration(root))
                        .toArray()))
                .mapToObj(row -> segments[row])
                .toList();
        rootsByRank = slowestFirst.stream().mapToInt(RequestSegment::root).toArray();
        arrivalsByRank = IntStream.of(rootsByRank)
                .mapToLong(root -> WaitBefore.of(this, root).start())
                .toArray();
        endsByRank = IntStream.of(rootsByRank).mapToLong(spans::end).toArray();
        store = SegmentStoreFactory.createSegmentStore(segments);
        start = tree().inOrder().limit(1).mapToLong(spans::start).sum();
        end = IntStream.range(0, spans.size()).mapToLong(spans::end).max().orElse(0);
    }

    public Summary summary() {
        return summary;
    }

    public Analysis analysis() {
        return summary.analysis();
    }

    public RequestTable table() {
        return table;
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

    /** The root spans of the requests that overlap a time range, slowest first. */
    public int[] between(long from, long to) {
        return IntStream.of(inSight(from, to))
                .filter(root -> spans().start(root) <= to)
                .toArray();
    }

    /** The same, and also those that have arrived in the range but start after it. */
    public int[] inSight(long from, long to) {
        return IntStream.range(0, rootsByRank.length)
                .filter(rank -> arrivalsByRank[rank] <= to && endsByRank[rank] >= from)
                .map(rank -> rootsByRank[rank])
                .toArray();
    }

    public List<RequestSegment> slowestFirst() {
        return slowestFirst;
    }

    /** The request that a span is part of. */
    public RequestSegment request(int span) {
        return requireNonNull(byRoot.get(tree().root(span)));
    }

    /** The totals of an operation's typical requests. The operation is given by its label. */
    public RequestTable.Sum typical(String operation) {
        return typical.computeIfAbsent(operation, name -> {
            List<RequestSegment> peers = slowestFirst.stream()
                    .filter(request -> request.getName().equals(name) && request.isWhole())
                    .toList();
            return sum(peers, new LatencyBands(peers.size())::isTypical);
        });
    }

    /** Adds up those of the given requests whose rank passes {@code ranks}. Rank 0 is the fastest. */
    public RequestTable.Sum sum(List<RequestSegment> requestsSlowestFirst, IntPredicate ranks) {
        int last = requestsSlowestFirst.size() - 1;
        return table.sum(IntStream.rangeClosed(0, last)
                .filter(ranks)
                .map(rank -> requestsSlowestFirst.get(last - rank).row())
                .toArray());
    }

    /** The findings. They include those about I/O once the system calls have been read. */
    public List<Finding> findings() {
        CallDetails details = callsJob.result();
        return details == null ? findings : details.findings();
    }

    public CallsJob calls() {
        return callsJob;
    }

    public ReverseLinks reverseLinks() {
        return reverseLinks;
    }

    ISegmentStore<ISegment> store() {
        return store;
    }

    /** The warnings that a user should see before trusting the views. */
    public List<String> warnings() {
        List<String> warnings = analysis().warnings();
        for (Host host : graph().hosts()) {
            ClockCorrection clock = analysis().clocks().get(host.index());
            if (clock.changesTimes()) {
                warnings.add("the clock of " + host.name() + " " + clock.describe()
                        + "; the stock views show it as recorded");
            }
        }
        CallDetails details = callsJob.result();
        warnings.addAll(details == null ? List.of() : details.warnings());
        return warnings;
    }

    /** A span's service and operation, with unprintable characters made safe to show. */
    public String label(int span) {
        return Words.printable(spans().label(span));
    }

    public PathTotals totals(int span) {
        return PathTotals.aggregator(graph()).sum(span);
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
