package org.spanwake.engine.internal.infer.waits;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** Tells whether a waker had been doing work that the sleeper's request handed out. */
final class ChildWorkFinder {
    static final long NONE = Long.MAX_VALUE;

    private final HostThreads threads;
    private final MergedGraph graph;

    ChildWorkFinder(HostThreads threads) {
        this.threads = threads;
        this.graph = threads.graph;
    }

    /** When the waker began its last work before the release, if that was below the waiter's span. */
    long start(Lane waiter, long slept, Lane waker, long released) {
        int span = waiter.owners().valueAt(slept);
        Timeline owners = waker.owners();
        int entry = owners.entryAt(released);
        if (owners.first(entry) == Spans.NONE && entry > 0) {
            entry--;
        }
        int last = owners.first(entry);
        if (span == Spans.NONE || last == Spans.NONE || !graph.spans().sameTrace(span, last)) {
            return NONE;
        }
        if (threads.attaches(waker)) {
            return threads.takenUp(owners, entry);
        }
        while (owners.second(entry) != Spans.NONE && isHandedOver(owners.second(entry), span)) {
            entry = owners.entryAt(graph.spans().start(owners.first(entry)) - 1);
        }
        int child = owners.first(entry);
        return child != Spans.NONE && isHandedOver(child, span) ? graph.spans().start(child) : NONE;
    }

    /** A span may wait for work that an ancestor on its thread handed out. */
    private boolean isHandedOver(int child, int span) {
        Spans spans = graph.spans();
        int top = span;
        for (int up = graph.tree().parent(top);
                up != Spans.NONE && graph.laneOf(up) == graph.laneOf(span);
                up = graph.tree().parent(up)) {
            top = up;
        }
        return spans.start(child) >= spans.start(top) && graph.tree().isBelow(child, top);
    }
}
