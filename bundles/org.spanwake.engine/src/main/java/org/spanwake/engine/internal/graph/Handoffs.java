package org.spanwake.engine.internal.graph;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.sync.Spans;

/** Names a wait that a thread ended, by what that thread had been doing: a child span, a pause, or something else. */
final class Handoffs {
    static final long NO_CHILD = Long.MAX_VALUE;
    /** HotSpot's thread that stops the world, and releases the others from the safepoint. */
    private static final String VM_THREAD = "VM Thread";

    private final MergedGraph graph;
    private final @Nullable Hops hops;

    Handoffs(MergedGraph graph, @Nullable Hops hops) {
        this.hops = hops;
        this.graph = graph;
    }

    static boolean isPause(Lane waker) {
        return waker.thread().name().equals(VM_THREAD);
    }

    /** Links a sleep to the thread that released the sleeper at {@code released}. */
    void add(Lane lane, long start, long end, Lane waker, long released, String resource) {
        long childStart = childStart(lane, start, waker, released);
        if (childStart == NO_CHILD) {
            lane.addLink(start, waker, graph.link(isPause(waker) ? Wait.PAUSE : Wait.OTHER, resource, false));
            return;
        }
        if (hops != null && attaches(waker)) {
            hops.addWait(lane, start, end, waker, released);
            return;
        }
        if (childStart > start) {
            lane.addLink(start, waker, graph.link(Wait.QUEUE, waker.thread().name(), false));
        }
        if (childStart < end) {
            lane.addLink(Math.max(start, childStart), waker, graph.link(Wait.CHILD, "", false));
        }
    }

    /** When the waker began its last work before the release, if that was below the waiter's span. */
    long childStart(Lane waiter, long start, Lane waker, long released) {
        int span = waiter.owners().valueAt(start);
        Timeline owners = waker.owners();
        int entry = owners.entryAt(released);
        if (owners.first(entry) == Spans.NONE && entry > 0) {
            entry--;
        }
        int last = owners.first(entry);
        if (span == Spans.NONE || last == Spans.NONE || !graph.spans().sameTrace(span, last)) {
            return NO_CHILD;
        }
        if (attaches(waker)) {
            return takenUp(owners, entry);
        }
        while (owners.second(entry) != Spans.NONE && isHandedOver(owners.second(entry), span)) {
            entry = owners.entryAt(graph.spans().start(owners.first(entry)) - 1);
        }
        int child = owners.first(entry);
        return child != Spans.NONE && isHandedOver(child, span) ? graph.spans().start(child) : NO_CHILD;
    }

    /** When a thread took up the request that owns one of its entries. */
    long takenUp(Timeline owners, int entry) {
        int first = entry;
        while (owners.first(first - 1) != Spans.NONE
                && graph.spans().sameTrace(owners.first(entry), owners.first(first - 1))) {
            first--;
        }
        return owners.start(first);
    }

    private static boolean attaches(Lane lane) {
        return lane.host().owners().attaches(lane.thread().index());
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
