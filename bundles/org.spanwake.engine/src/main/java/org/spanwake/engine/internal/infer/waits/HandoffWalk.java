package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNull;

import java.util.PrimitiveIterator;
import java.util.function.IntPredicate;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.infer.network.Exchanges;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Follows a request backwards from thread to thread by its attach events and its calls, and explains the time in
 * between.
 *
 * <p>No event says when a task was handed to its thread. But a worker does not sleep while a task is ready for it: so
 * the task queued for as long as its thread had been busy, and before that it waited for whatever woke that thread.
 *
 * <pre>
 * A   =====|                     the request is current
 * B   .........|--other--|====   asleep with no span, busy, then the request is current
 *     on A |why|  queue  |on B   "why" is what woke B
 * </pre>
 */
final class HandoffWalk {
    private final ThreadHandoffs hops;
    private final HostThreads threads;
    private final MergedGraph graph;
    private final AttachIntervals stints;
    private final BackwardLaneWriter trail;
    private final RelayWalk relay;
    private final Lane out;
    private final int span;
    private final IntPredicate ours;
    private final long floor;
    private final int atWork;

    /** The thread that the walk is on. */
    private Lane lane;

    /**
     * {@code atWork} is the link to a thread that has one of our spans, and {@code resource} is shown for the others.
     */
    HandoffWalk(
            ThreadHandoffs hops, BackwardLaneWriter trail, int span, IntPredicate ours, int atWork, String resource) {
        this.hops = hops;
        this.threads = hops.threads;
        this.graph = threads.graph;
        this.stints = hops.stints;
        this.trail = trail;
        this.relay = new RelayWalk(hops, trail, span, this::isOurs, resource);
        this.out = trail.out;
        this.span = span;
        this.ours = ours;
        this.floor = trail.floor;
        this.atWork = atWork;
        this.lane = out;
    }

    /** Fills the trail, from the thread that had the request at its end. */
    void from(Lane last, long time) {
        lane = last;
        boolean first = true;
        for (long at = time; !trail.reaches(floor); first = false) {
            long arrived = arrival(at);
            boolean hasSpan = (first && out.isRoute()) || isOurs(lane.owners().valueAt(arrived));
            if (hasSpan) {
                relay.tie();
                trail.link(arrived, lane, () -> atWork);
            }
            at = arrived > floor || !hasSpan ? explainGap(arrived, hasSpan) : floor;
        }
        trail.write();
    }

    /** When the thread took up the work that it does, or has just done, at a time. */
    private long arrival(long time) {
        Timeline owners = lane.owners();
        int entry = owners.entryAt(time - 1);
        if (!isOurs(owners.first(entry))) {
            int idle = threads.lastIdleSleep(lane, Math.max(floor, owners.start(entry)), time);
            if (idle >= 0 || entry == 0 || !isOurs(owners.first(entry - 1))) {
                // It only ends the span, or starts it, with the span not current.
                int owner = owners.first(entry);
                boolean sameRequest = owner != Spans.NONE && graph.spans().sameTrace(owner, span);
                return sameRequest ? Math.min(time - 1, owners.start(entry)) : time - 1;
            }
            entry--;
        }
        while (isOurs(owners.first(entry - 1))) {
            entry--;
        }
        return owners.start(entry);
    }

    private boolean isOurs(int owner) {
        return owner != Spans.NONE && ours.test(owner);
    }

    /** Explains the time before an arrival, and moves to the thread that had the request before. Returns when. */
    private long explainGap(long arrived, boolean hasSpan) {
        Lane worker = lane;
        int previous = previous(arrived);
        Lane home = out.isRoute() ? requireNonNull(graph.laneOf(span)) : out;
        long left = previous >= 0 ? stints.to(previous) : out.isRoute() ? leftHome(home, arrived) : floor;
        int call = hops.relayedCall(out, worker, span, ours, left, arrived);
        lane = previous >= 0 ? stints.lane(previous) : home;
        if (previous < 0
                && call < 0
                && worker == home
                && left == floor
                && !threads.hasOtherRequest(home, span, floor, arrived)) {
            // The thread that started the span had not yet made it current.
            trail.link(floor, home, () -> atWork);
            return floor;
        } else if (stints.areIncomplete(span)) {
            trail.unknown(left, UnknownReason.VIRTUAL_THREAD);
            return left;
        }
        Exchanges exchanges = hops.calls.exchanges;
        long ready = call < 0 ? left : exchanges.answered(call);
        int pooled = hops.pools.awaited(span, worker, ready, arrived);
        long bound = pooled < 0 ? ready : hops.pools.freed(pooled);
        boolean afterStint = call < 0 && pooled < 0;
        if (!afterStint || previous >= 0) {
            relay.tie();
        }
        long since = afterStint && previous >= 0 ? stints.from(previous) : afterStint ? floor : bound - 1;
        RelayWalk.Giver giver =
                relay.follow(new RelayWalk.Gap(worker, arrived, hasSpan, since, bound, afterStint ? lane : null));
        if (giver != null) {
            lane = giver.lane();
            return giver.time();
        } else if (pooled >= 0) {
            trail.link(ready, hops.pools.lane(pooled), ConnectionPoolResolver.link(exchanges.connection(pooled), ""));
        }
        return call < 0 ? left : explainCall(call, left);
    }

    /** Moves to the thread that sent the call. Returns when it did. */
    private long explainCall(int call, long left) {
        ExchangeIndex calls = hops.calls;
        int request =
                new RemoteCallWalk(calls, hops.fixed, trail, span).explain(call, calls.exchanges.lastResponse(call));
        Lane sender = calls.traffic.sender(request);
        if (sender == null || sender == out) {
            trail.unknown(left, UnknownReason.BETWEEN_THREADS);
            return left;
        }
        lane = sender;
        return calls.traffic.transfers.sent(request);
    }

    /** The stint that led to an arrival, or -1. Where tasks ran side by side, none led to another. */
    private int previous(long arrived) {
        PrimitiveIterator.OfInt earlier = stints.endedBy(span, arrived);
        int last = firstOurs(earlier, floor);
        if (last < 0) {
            return -1;
        }
        int owner = lane.owners().valueAt(arrived);
        int parent = graph.tree().parent(stints.span(last));
        boolean sibling = stints.lane(last) == lane
                && !out.isRoute()
                && owner != Spans.NONE
                && owner != stints.span(last)
                && graph.tree().parent(owner) == parent;
        int before = firstOurs(earlier, floor);
        long middle = stints.from(last) / 2 + stints.to(last) / 2;
        boolean beside = before >= 0
                && stints.to(before) > middle
                && stints.from(before) < middle
                && stints.from(before) > floor
                && stints.from(last) > floor
                && stints.lane(before) != graph.laneOf(span)
                && !handedOver(before, last);
        return sibling || beside ? -1 : last;
    }

    /** Whether one stint woke the thread of another. It may then be preempted for long before it detaches. */
    private boolean handedOver(int giver, int taker) {
        Lane worker = stints.lane(taker);
        int sleep = threads.lastIdleSleep(worker, stints.from(giver), stints.from(taker));
        return sleep >= 0 && threads.waker(worker, sleep) == stints.lane(giver);
    }

    int firstOurs(PrimitiveIterator.OfInt candidates, long after) {
        while (candidates.hasNext()) {
            int stint = candidates.nextInt();
            if (stints.to(stint) <= after) {
                break;
            } else if (stints.lane(stint) != out && isOurs(stints.span(stint))) {
                return stint;
            }
        }
        return -1;
    }

    /** When the thread that started the span last worked for it, of its first stint, before a time. */
    private long leftHome(Lane home, long before) {
        Timeline owners = home.owners();
        int entry = owners.entryAt(floor);
        entry += isOurs(owners.first(entry)) || entry == owners.last() ? 0 : 1;
        if (!isOurs(owners.first(entry))
                || owners.start(entry) >= before
                || threads.lastIdleSleep(home, floor, owners.start(entry)) >= 0) {
            return floor;
        }
        while (entry < owners.last() && isOurs(owners.first(entry + 1))) {
            entry++;
        }
        long left = Math.min(before, owners.end(entry));
        Timeline states = home.thread().states();
        int state = states.entryAt(left - 1);
        return home.thread().activity(state).isAwake() ? left : Math.max(floor, states.start(state));
    }
}
