package org.spanwake.core;

import org.eclipse.tracecompass.segmentstore.core.segment.interfaces.INamedSegment;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.engine.internal.totals.RequestTable;

/** Presents one request, a row of the {@link RequestTable}, as a segment for Trace Compass's segment store. */
public final class RequestSegment implements INamedSegment {
    private static final long serialVersionUID = 1L;

    private final transient Spans spans;
    private final transient RequestTable table;
    private final int row;
    private final int root;
    private final long start;
    private final long end;
    private final String name;

    RequestSegment(Spans spans, RequestTable table, int row, int root, String name) {
        this.spans = spans;
        this.table = table;
        this.row = row;
        this.root = root;
        this.name = name;
        start = spans.start(root);
        end = spans.end(root);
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

    /** Whether the request was recorded completely, and so counts in latency figures. */
    public boolean isWhole() {
        return spans.isWhole(root);
    }

    /** The nanoseconds of its critical path that have this cause. */
    public long in(Cause cause) {
        return table.in(row, cause);
    }

    /** The cause that has most of its time. */
    public Cause mainCause() {
        return table.mainCause(row);
    }

    /** The nanoseconds that it spent waiting behind other requests. */
    public long behind() {
        return table.behind(row);
    }

    int row() {
        return row;
    }

    public int topBlocker() {
        return table.topBlocker(row);
    }

    String topBlockerLabel() {
        int blocker = topBlocker();
        return blocker == Spans.NONE ? "" : Words.printable(spans.operation(blocker)) + " " + spans.traceId(blocker);
    }

    public String quality() {
        return table.quality(row);
    }
}
