package org.spanwake.engine.internal.totals;

import java.util.List;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.path.SpanWaits;

/** Totals each of a span's own waits, and the time on a CPU between them. Not thread-safe. */
public final class WaitTotals {
    /** A part of a span, with the totals of its path and their {@link PathTotals#topBlocker}. */
    public record Row(int span, SpanWaits.Part part, PathTotals totals, int topBlocker) {
        Row(int span, SpanWaits.Part part, PathTotals totals) {
            this(span, part, totals, totals.topBlocker());
        }
    }

    private final SpanWaits waits;
    private final PathAggregator<PathTotals> paths;

    public WaitTotals(MergedGraph graph) {
        waits = new SpanWaits(graph);
        paths = PathTotals.aggregator(graph);
    }

    /** A span's rows in order. It is quickest to ask for spans in the order of their starts. */
    public List<Row> of(int span) {
        return waits.of(span).stream()
                .map(part -> new Row(span, part, paths.sum(span, part.start(), part.end())))
                .toList();
    }
}
