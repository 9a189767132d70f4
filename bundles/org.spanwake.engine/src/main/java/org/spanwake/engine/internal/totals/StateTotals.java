package org.spanwake.engine.internal.totals;

import java.util.Arrays;
import java.util.stream.LongStream;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Row;

/** Totals a path by state, with its time behind other requests and its flags. Other totals extend it. */
public class StateTotals {
    private final long[] byState = new long[State.ALL.size()];
    private long blocked;

    /** A bit for each {@link SpanFlag}. */
    private int flags;

    public void add(PathCursor cursor) {
        byState[cursor.state().ordinal()] += cursor.duration();
        blocked += cursor.isBlockedByRequest() ? cursor.duration() : 0;
        SpanFlag flag = cursor.flag();
        flags |= flag == null ? 0 : flag.bit();
    }

    protected final void addStates(StateTotals other) {
        for (int state = 0; state < byState.length; state++) {
            byState[state] += other.byState[state];
        }
        blocked += other.blocked;
        flags |= other.flags;
    }

    protected final void saveStates(Row row) {
        row.put("by_state", LongColumn.of(byState)).put("blocked", blocked);
    }

    protected final void loadStates(Row row) {
        Arrays.setAll(byState, row.longs("by_state")::get);
        blocked = row.number("blocked");
    }

    public final long nanos() {
        return LongStream.of(byState).sum();
    }

    public final long in(State state) {
        return byState[state.ordinal()];
    }

    /** The time on threads that worked for another trace. */
    public final long blocked() {
        return blocked;
    }

    /** The flags of the path together with those of its span, as bits. */
    public final int flags(Spans spans, int span) {
        return flags | spans.flags(span);
    }

    /** The same flags, as outputs spell them. */
    public final String quality(Spans spans, int span) {
        return SpanFlag.describe(flags(spans, span));
    }
}
