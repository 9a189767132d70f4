package org.spanwake.engine.internal.totals;

import com.carrotsearch.hppc.IntLongHashMap;
import java.util.Arrays;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSum;
import org.spanwake.engine.internal.path.WaitingSpan;

/** Totals a request's path for its row of the {@link RequestTable}: by cause, by span and by blocking request. */
final class RequestTotals extends StateTotals implements PathSum<RequestTotals> {
    final long[] byCause = new long[Cause.ALL.size()];
    /** The time by {@link WaitingSpan}. A shared sum has none, as that span differs between its waiters. */
    final IntLongHashMap bySpan = new IntLongHashMap();
    /** The time behind each other request, by that request's root. */
    final KeyedTimes byBlocker = new KeyedTimes();

    private final WaitingSpan.Finder waitingSpans = new WaitingSpan.Finder();

    static PathAggregator<RequestTotals> aggregator(MergedGraph graph) {
        return new PathAggregator<>(graph, RequestTotals::new);
    }

    @Override
    public void add(PathCursor cursor) {
        super.add(cursor);
        byCause[cursor.cause().ordinal()] += cursor.duration();
        int blocker = cursor.behind();
        if (blocker != Spans.NONE) {
            byBlocker.add(cursor.graph().tree().root(blocker), cursor.duration());
        }
        if (!cursor.isShared()) {
            bySpan.addTo(waitingSpans.find(cursor).span(), cursor.duration());
        }
    }

    @Override
    public void addAll(RequestTotals other) {
        addStates(other);
        Arrays.setAll(byCause, cause -> byCause[cause] + other.byCause[cause]);
        byBlocker.addAll(other.byBlocker);
    }

    @Override
    public void addShared(RequestTotals shared, PathCursor cursor, int hop) {
        addAll(shared);
        bySpan.addTo(waitingSpans.behind(cursor, hop).span(), shared.nanos());
    }
}
