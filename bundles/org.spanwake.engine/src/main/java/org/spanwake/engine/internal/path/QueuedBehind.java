package org.spanwake.engine.internal.path;

import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.cursors.IntLongCursor;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.sync.Spans;

/**
 * What kept the thread that started a span from doing so when the request arrived.
 *
 * @param byRequest by the root of another request, how long the thread worked for it
 * @param paused how long the thread was in a stop-the-world pause
 */
public record QueuedBehind(IntLongHashMap byRequest, long paused) {
    public static QueuedBehind of(PathWalker piece, int span, long queued) {
        MergedGraph graph = piece.graph();
        Lane thread = graph.laneOf(span);
        long start = graph.spans().start(span);
        IntLongHashMap byRequest = new IntLongHashMap();
        long paused = 0;

        for (piece.walk(thread, start - Math.max(0, queued), start); thread != null && piece.next(); ) {
            int owner = thread.owners().valueAt(piece.start());
            if (piece.delay() == Delay.PAUSE) {
                paused += piece.duration();
            } else if (owner != Spans.NONE && !graph.spans().sameTrace(owner, span)) {
                byRequest.addTo(graph.tree().root(owner), piece.duration());
            }
        }
        return new QueuedBehind(byRequest, paused);
    }

    /** The root of the request that had the thread longest, or {@link Spans#NONE}. */
    public int topHolder() {
        int top = Spans.NONE;
        for (IntLongCursor holder : byRequest) {
            boolean longer =
                    holder.value > byRequest.get(top) || (holder.value == byRequest.get(top) && holder.key < top);
            top = longer ? holder.key : top;
        }
        return top;
    }
}
