package org.spanwake.core;

import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Delay;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.totals.QueuedBehind;

/**
 * The time from the arrival of a span's request to the span's start, which is not part of the span's duration. It is
 * empty where the arrival is not known.
 */
public record WaitBefore(MergedGraph graph, int span, long start, long end) {
    /** A request's root span, or {@link Spans#NONE}, and the time spent behind it. */
    public record Blocker(int root, long nanos) {}

    public static WaitBefore of(Requests requests, int span) {
        long end = requests.spans().start(span);
        long queued = Math.max(0, requests.analysis().queued().get(span));
        return new WaitBefore(requests.graph(), span, end - queued, end);
    }

    /** The other requests that waited behind a request before their first span began, each with how long. */
    public static Map<Integer, Long> delayedBy(Requests requests, int root) {
        Spans spans = requests.spans();
        LongSummaryStatistics busy = IntStream.range(0, spans.size())
                .filter(span -> spans.sameTrace(span, root))
                .mapToObj(span -> LongStream.of(spans.start(span), spans.end(span)))
                .flatMapToLong(times -> times)
                .summaryStatistics();
        Map<Integer, Long> delayed = new TreeMap<>();
        PathCursor cursor = new PathCursor(requests.graph());
        for (int span : requests.tree().requests().toArray()) {
            WaitBefore wait = of(requests, span);
            if (Math.max(wait.start, busy.getMin()) < Math.min(wait.end, busy.getMax())) {
                for (wait.walk(cursor, busy.getMin(), busy.getMax()); cursor.next(); ) {
                    int behind = wait.behind(cursor);
                    if (behind != Spans.NONE && requests.tree().root(behind) == root) {
                        delayed.merge(span, cursor.duration(), Long::sum);
                    }
                }
            }
        }
        return delayed;
    }

    /** The other request that the span's thread worked for longest during the wait. */
    public Blocker topBlocker() {
        QueuedBehind times = QueuedBehind.of(QueuedBehind.aggregator(graph), graph.spans(), span, duration());
        int root = times.topBlocker(graph.spans(), span);
        return new Blocker(root, times.behind(root));
    }

    public long duration() {
        return end - start;
    }

    public boolean contains(long time) {
        return time >= start && time < end;
    }

    /** Starts a walk of what the span's thread did during the wait, between two times. */
    public PathCursor walk(PathCursor cursor, long from, long to) {
        return cursor.walk(graph.laneOf(span), Math.max(start, from), Math.min(end, to));
    }

    /** The other request's span that kept the thread busy in a piece of that walk, or {@link Spans#NONE}. */
    public int behind(PathCursor piece) {
        int owner = piece.hasLane() && piece.delay() != Delay.PAUSE
                ? piece.laneAt(0).ownerAt(piece.start())
                : Spans.NONE;
        return owner == Spans.NONE || graph.spans().sameTrace(owner, span) ? Spans.NONE : owner;
    }

    /** The other request's span that kept the thread busy at a time, or {@link Spans#NONE}. */
    public int behindAt(long time) {
        PathCursor cursor = walk(new PathCursor(graph), time, time + 1);
        return cursor.next() ? behind(cursor) : Spans.NONE;
    }
}
