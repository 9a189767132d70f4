package org.spanwake.engine.internal.totals;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.IntLongHashMap;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSum;

/** Totals one span's path by state, by cause, by owner, by wait and by blocking request. */
public final class PathTotals extends StateTotals implements PathSum<PathTotals> {
    private final long[] byCause = new long[Cause.ALL.size()];
    private final long[] byWait = new long[Wait.ALL.size()];
    private final KeyedTimes byBlocker = new KeyedTimes();
    private @Nullable IntLongHashMap ownTimes;
    private long unowned;

    /** In a shared sum, the time that is on each waiter's own thread. */
    private long onWaiter;

    public static PathAggregator<PathTotals> aggregator(MergedGraph graph) {
        return new PathAggregator<>(graph, PathTotals::new);
    }

    /** An aggregator whose totals also have {@link #ownTimes}. It is slower in deep traces. */
    public static PathAggregator<PathTotals> aggregatorWithOwnTimes(MergedGraph graph) {
        return new PathAggregator<>(graph, () -> {
            PathTotals totals = new PathTotals();
            totals.ownTimes = new IntLongHashMap();
            return totals;
        });
    }

    @Override
    public boolean needsEveryInferredSpan() {
        return ownTimes != null;
    }

    @Override
    public boolean isSameForWholeTrace() {
        return true;
    }

    @Override
    public void add(PathCursor cursor) {
        super.add(cursor);
        long nanos = cursor.duration();
        byCause[cursor.cause().ordinal()] += nanos;
        if (!cursor.isShared()) {
            addWait(cursor, nanos);
        }
        int blocker = cursor.behind();
        if (blocker != Spans.NONE) {
            byBlocker.add(cursor.graph().tree().root(blocker), nanos);
        }
        if (cursor.isOnWaiter()) {
            onWaiter += nanos;
        } else if (cursor.owner() == Spans.NONE) {
            unowned += nanos;
        } else if (ownTimes != null && !cursor.hasLane()) {
            ownTimes.addTo(cursor.owner(), nanos);
        }
    }

    private void addWait(PathCursor cursor, long nanos) {
        Link wait = cursor.firstWait();
        if (wait != null) {
            byWait[wait.kind().ordinal()] += nanos;
        }
    }

    @Override
    public void addAll(PathTotals other) {
        addStates(other);
        Arrays.setAll(byCause, cause -> byCause[cause] + other.byCause[cause]);
        Arrays.setAll(byWait, wait -> byWait[wait] + other.byWait[wait]);
        byBlocker.addAll(other.byBlocker);
        unowned += other.unowned;
        onWaiter += other.onWaiter;
    }

    @Override
    public void addShared(PathTotals shared, PathCursor cursor, int hop) {
        addAll(shared);
        addWait(cursor, shared.nanos());
        if (shared.onWaiter > 0 && cursor.laneAt(hop - 1).ownerAt(cursor.start()) == Spans.NONE) {
            unowned += shared.onWaiter;
        }
    }

    public long in(Cause cause) {
        return byCause[cause.ordinal()];
    }

    /** The time after a wait of this kind had taken the path off the span's own thread. */
    public long in(Wait wait) {
        return byWait[wait.ordinal()];
    }

    /** The time on threads that worked for the span's own trace. */
    public long own() {
        return nanos() - blocked() - unowned;
    }

    /** The time on threads that worked for no span. */
    public long unowned() {
        return unowned;
    }

    /** The time behind other requests, whatever those were doing. */
    public long behind() {
        return byBlocker.total();
    }

    /** The time behind one request, given by its root. */
    public long behind(int request) {
        return byBlocker.get(request);
    }

    /** How long the path was behind each other request, by that request's root. A long queue makes that slow. */
    public IntLongHashMap byBlocker() {
        return byBlocker.all();
    }

    /** The root of the request that the path was behind for longest, or {@link Spans#NONE}. */
    public int topBlocker() {
        return byBlocker.largest();
    }

    /** The cause that has most of the time. */
    public Cause mainCause() {
        return Collections.max(Cause.ALL, Comparator.comparingLong(this::in));
    }

    /** On an inferred path, each span's time outside its children. */
    public IntLongHashMap ownTimes() {
        return requireNonNull(ownTimes);
    }
}
