package org.spanwake.core;

import org.eclipse.tracecompass.segmentstore.core.segment.interfaces.INamedSegment;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.path.PathTotals;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.text.Words;

/** A request as a segment, with the totals of its path, so that any set of requests can be summed without a walk. */
public final class RequestSegment implements INamedSegment {
    private static final long serialVersionUID = 1L;

    private final transient Spans spans;
    private final int root;
    private final long start;
    private final long end;

    private final long[] unblockedByState;
    private final long[] byLane;
    private final long[] byBlocker;
    private final long blocked;
    private final int topBlocker;
    private final String quality;
    private final String name;

    RequestSegment(MergedGraph graph, PathWalker walker, int root) {
        PathTotals totals = new PathTotals(graph, walker, root);
        this.spans = graph.spans();
        this.root = root;
        start = spans.start(root);
        end = spans.end(root);

        blocked = totals.blocked();
        unblockedByState = State.ALL.stream().mapToLong(totals::unblockedIn).toArray();
        byLane = totals.byLane();
        byBlocker = totals.byBlocker();
        topBlocker = totals.topBlocker();
        quality = totals.quality().intern();
        name = (service() + " " + operation()).intern();
    }

    /** The index of its root span. */
    public int root() {
        return root;
    }

    @Override
    public long getStart() {
        return start;
    }

    @Override
    public long getEnd() {
        return end;
    }

    /** The label of its operation. */
    @Override
    public String getName() {
        return name;
    }

    public String service() {
        return Words.printable(spans.service(root));
    }

    public String operation() {
        return Words.printable(spans.operation(root));
    }

    public String traceId() {
        return spans.traceId(root);
    }

    public boolean overlaps(long from, long to) {
        return start <= to && end >= from;
    }

    /** Whether it counts in latency figures. */
    public boolean isWhole() {
        return spans.isWhole(root);
    }

    public long unblockedIn(State state) {
        return unblockedByState[state.ordinal()];
    }

    public long blocked() {
        return blocked;
    }

    /** See {@link PathTotals#byLane}. */
    long[] byLane() {
        return byLane;
    }

    /** See {@link PathTotals#byBlocker}. */
    long[] byBlocker() {
        return byBlocker;
    }

    public int topBlocker() {
        return topBlocker;
    }

    String topBlockerLabel() {
        return topBlocker == Spans.NONE
                ? ""
                : Words.printable(spans.operation(topBlocker)) + " " + spans.traceId(topBlocker);
    }

    public String quality() {
        return quality;
    }
}
