package org.spanwake.engine.internal.totals;

import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.cursors.IntLongCursor;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSum;

/** Totals what kept a thread from starting a span once its request had arrived: other requests, or a pause. */
public final class QueuedBehind implements PathSum<QueuedBehind> {
    /** The time outside a JVM's pauses, by the span that the thread, or the carrier that it waited for, worked for. */
    private final IntLongHashMap byOwner = new IntLongHashMap();

    private long paused;

    public static PathAggregator<QueuedBehind> aggregator(MergedGraph graph) {
        return new PathAggregator<>(graph, QueuedBehind::new);
    }

    /** Sums the {@code queued} nanoseconds before a span's start. */
    public static QueuedBehind of(PathAggregator<QueuedBehind> aggregator, Spans spans, int span, long queued) {
        return aggregator.sumOfThread(span, spans.start(span) - Math.max(0, queued), spans.start(span));
    }

    @Override
    public void add(PathCursor cursor) {
        if (cursor.delay() == Delay.PAUSE) {
            paused += cursor.duration();
        } else if (cursor.delay().isForCarrier() && !cursor.isShared()) {
            byOwner.addTo(cursor.holderSpan(), cursor.duration());
        } else if (cursor.hasLane()) {
            byOwner.addTo(cursor.isShared() ? Spans.NONE : ownerOfThread(cursor), cursor.duration());
        }
    }

    private static int ownerOfThread(PathCursor cursor) {
        return cursor.laneAt(0).ownerAt(cursor.start());
    }

    @Override
    public void addAll(QueuedBehind other) {
        paused += other.paused;
        Amounts.addAll(other.byOwner, byOwner);
    }

    @Override
    public void addShared(QueuedBehind shared, PathCursor cursor, int hop) {
        paused += shared.paused;
        byOwner.addTo(ownerOfThread(cursor), shared.byOwner.get(Spans.NONE));
    }

    public long paused() {
        return paused;
    }

    /** How long the thread worked for each request other than a span's own, by that request's root. */
    public IntLongHashMap byRequest(MergedGraph graph, int span) {
        IntLongHashMap byRequest = new IntLongHashMap();
        for (IntLongCursor owner : byOwner) {
            if (owner.key != Spans.NONE && owner.value > 0 && !graph.spans().sameTrace(owner.key, span)) {
                byRequest.addTo(graph.tree().root(owner.key), owner.value);
            }
        }
        return byRequest;
    }
}
