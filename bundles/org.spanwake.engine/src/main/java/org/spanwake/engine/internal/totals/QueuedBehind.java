package org.spanwake.engine.internal.totals;

import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.cursors.IntLongCursor;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSum;

/** What kept a thread from starting a span when its request arrived: other requests, or a stop-the-world pause. */
public final class QueuedBehind implements PathSum<QueuedBehind> {
    /** By the span that the thread worked for, the time outside pauses. */
    private final IntLongHashMap byOwner = new IntLongHashMap();

    private long paused;

    public static PathAggregator<QueuedBehind> aggregator(MergedGraph graph) {
        return new PathAggregator<>(graph, QueuedBehind::new);
    }

    public static QueuedBehind of(PathAggregator<QueuedBehind> aggregator, Spans spans, int span, long queued) {
        return aggregator.sumOfThread(span, spans.start(span) - Math.max(0, queued), spans.start(span));
    }

    @Override
    public void add(PathCursor piece) {
        if (piece.delay() == Delay.PAUSE) {
            paused += piece.duration();
        } else if (piece.hasLane()) {
            byOwner.addTo(piece.isShared() ? Spans.NONE : ownerOfThread(piece), piece.duration());
        }
    }

    private static int ownerOfThread(PathCursor piece) {
        return piece.laneAt(0).owners().valueAt(piece.start());
    }

    @Override
    public void addAll(QueuedBehind other) {
        paused += other.paused;
        Amounts.addAll(other.byOwner, byOwner);
    }

    @Override
    public void addShared(QueuedBehind shared, PathCursor inWait, int hop) {
        paused += shared.paused;
        byOwner.addTo(ownerOfThread(inWait), shared.byOwner.get(Spans.NONE));
    }

    public long paused() {
        return paused;
    }

    /** By the root of each request other than a span's own, how long the thread worked for it. */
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
