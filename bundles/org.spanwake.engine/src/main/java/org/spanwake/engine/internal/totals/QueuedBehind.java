package org.spanwake.engine.internal.totals;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.IntLongHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.spans.TraceId;
import org.spanwake.engine.internal.path.BlameClassifier;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSum;

/** Totals what kept a thread from starting a span once its request had arrived: other requests, or a pause. */
public final class QueuedBehind implements PathSum<QueuedBehind> {
    /**
     * The time outside a JVM's pauses, by the request that the thread, or the carrier that it waited for, worked for.
     */
    private final KeyedTimes byRequest = new KeyedTimes();

    private final @Nullable BlameTotals forCarriers;
    private long paused;

    /** In a shared sum, the time that goes to whatever each waiter's own thread works for. */
    private long onWaiter;

    private QueuedBehind(@Nullable BlameTotals forCarriers) {
        this.forCarriers = forCarriers;
    }

    public static PathAggregator<QueuedBehind> aggregator(MergedGraph graph) {
        return new PathAggregator<>(graph, () -> new QueuedBehind(null));
    }

    /** An aggregator whose totals also have {@link #forCarriers}. */
    public static PathAggregator<QueuedBehind> aggregator(MergedGraph graph, BlameClassifier blames) {
        return new PathAggregator<>(graph, () -> new QueuedBehind(new BlameTotals(blames)));
    }

    /** Sums the {@code queued} nanoseconds before a span's start. */
    public static QueuedBehind of(PathAggregator<QueuedBehind> aggregator, Spans spans, int span, long queued) {
        return aggregator.sumOfThread(span, spans.start(span) - Math.max(0, queued), spans.start(span));
    }

    @Override
    public boolean isSameForWholeTrace() {
        return true;
    }

    @Override
    public void add(PathCursor cursor) {
        Delay delay = cursor.delay();
        if (delay == Delay.PAUSE) {
            paused += cursor.duration();
        } else if (delay.isForCarrier()) {
            add(cursor, cursor.holderSpan(), cursor.duration());
            if (forCarriers != null) {
                forCarriers.add(cursor);
            }
        } else if (cursor.isShared()) {
            onWaiter += cursor.duration();
        } else if (cursor.hasLane()) {
            add(cursor, ownerOfThread(cursor), cursor.duration());
        }
    }

    private void add(PathCursor cursor, int owner, long nanos) {
        if (owner != Spans.NONE && nanos > 0) {
            byRequest.add(cursor.graph().tree().root(owner), nanos);
        }
    }

    private static int ownerOfThread(PathCursor cursor) {
        return cursor.laneAt(0).ownerAt(cursor.start());
    }

    @Override
    public void addAll(QueuedBehind other) {
        paused += other.paused;
        onWaiter += other.onWaiter;
        byRequest.addAll(other.byRequest);
        if (forCarriers != null) {
            forCarriers.addAll(other.forCarriers());
        }
    }

    @Override
    public void addShared(QueuedBehind shared, PathCursor cursor, int hop) {
        paused += shared.paused;
        byRequest.addAll(shared.byRequest);
        add(cursor, ownerOfThread(cursor), shared.onWaiter);
        if (forCarriers != null) {
            forCarriers.addShared(shared.forCarriers(), cursor, hop);
        }
    }

    public long paused() {
        return paused;
    }

    /** The blames of the part of the time that was a wait for a carrier. */
    public BlameTotals forCarriers() {
        return requireNonNull(forCarriers);
    }

    /** How long some spans, each given with its totals, waited behind each request of another trace than their own. */
    public static IntLongHashMap byOtherRequest(Spans spans, Map<Integer, QueuedBehind> bySpan) {
        IntLongHashMap sum = KeyedTimes.sum(bySpan.values().stream().map(totals -> totals.byRequest));
        Map<TraceId, List<Integer>> byTrace = bySpan.keySet().stream().collect(Collectors.groupingBy(spans::trace));
        for (int request : sum.keys().toArray()) {
            for (int span : byTrace.getOrDefault(spans.trace(request), List.of())) {
                sum.addTo(request, -requireNonNull(bySpan.get(span)).behind(request));
            }
        }
        return sum;
    }

    /** The root of the request of another trace that the thread worked for longest, or {@link Spans#NONE}. */
    public int topBlocker(Spans spans, int span) {
        int top = byRequest.largest();
        if (top == Spans.NONE || !spans.sameTrace(top, span)) {
            return top;
        }
        return Amounts.largest(byOtherRequest(spans, Map.of(span, this)));
    }

    /** How long the thread worked for one request, given by its root. */
    public long behind(int request) {
        return byRequest.get(request);
    }
}
