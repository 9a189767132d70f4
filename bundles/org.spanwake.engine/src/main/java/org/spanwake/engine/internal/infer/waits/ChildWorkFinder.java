package org.spanwake.engine.internal.infer.waits;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.spans.SpanTree;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** Tells whether a waker had been doing work that the sleeper's own request handed to it. */
final class ChildWorkFinder {
    static final long NONE = Long.MAX_VALUE;

    private ChildWorkFinder() {}

    /** When the waker began its last work before the release, if that was for the waiter's span; else {@link #NONE}. */
    static long start(HostThreads threads, Lane waiter, long slept, Lane waker, long released) {
        MergedGraph graph = threads.graph;
        int span = waiter.ownerAt(slept);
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
            return threads.requestStart(owners, entry);
        }
        while (owners.second(entry) != Spans.NONE && isHandedOver(graph, owners.second(entry), span)) {
            entry = owners.entryAt(graph.spans().start(owners.first(entry)) - 1);
        }
        int child = owners.first(entry);
        return child != Spans.NONE && isHandedOver(graph, child, span)
                ? graph.spans().start(child)
                : NONE;
    }

    /** Whether a child was handed out by a span or by one of its ancestors on the same thread. */
    private static boolean isHandedOver(MergedGraph graph, int child, int span) {
        SpanTree tree = graph.tree();
        int top = span;
        while (tree.parent(top) != Spans.NONE && graph.laneOf(tree.parent(top)) == graph.laneOf(span)) {
            top = tree.parent(top);
        }
        return graph.spans().start(child) >= graph.spans().start(top) && tree.isBelow(child, top);
    }
}
