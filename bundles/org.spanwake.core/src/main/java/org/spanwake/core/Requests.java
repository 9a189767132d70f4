package org.spanwake.core;

import org.spanwake.engine.internal.path.PathTotals;
import org.spanwake.engine.internal.path.PathWalker;

import org.spanwake.engine.internal.analysis.Analysis;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.column.Sorted;
import org.spanwake.engine.internal.sync.SpanTree;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.summary.Summary;
import org.spanwake.engine.internal.text.Words;

/** The result of the analysis, with the look-ups that views need. */
public final class Requests {
    private final Summary summary;
    private final int[] slowestFirst;
    private final long start;
    private final long end;

    Requests(Summary summary) {
        this.summary = summary;
        Spans spans = spans();
        slowestFirst = Sorted.by(tree().requests().toArray(), request -> -spans.duration(request));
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
        Spans spans = spans();
        return IntStream.of(slowestFirst).filter(r -> spans.start(r) <= to && spans.end(r) >= from).toArray();
    }

    /** A span's service and operation, safe to show. */
    public String label(int span) {
        return Words.printable(spans().service(span) + " " + spans().operation(span));
    }

public PathTotals totals(int span) { return new PathTotals(graph(), new PathWalker(graph()), span); }
}
