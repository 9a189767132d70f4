package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNull;

import java.util.PrimitiveIterator;
import java.util.function.IntPredicate;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.infer.network.Exchanges;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.spans.Ownership;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Explains the time that a request spent on other threads and between them. It follows the request backwards from
 * thread to thread, by its attach events and its calls.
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
    private final ThreadHandoffs handoffs;
    private final HostThreads threads;
    private final AttachIntervals intervals;
    private final BackwardLaneWriter writer;
    private final RelayWalk relay;
    private final Lane output;
    private final int span;
    /** Accepts the spans whose work counts as work for {@link #span}. */
    private final IntPredicate ours;

    private final long floor;
    private final int workLink;

    /** The thread that the walk is on. */
    private Lane lane;

    /** {@code workLink} links to threads that have one of our spans. Links to other threads show {@code resource}. */
    HandoffWalk(
            ThreadHandoffs handoffs,
            BackwardLaneWriter writer,
            int span,
            IntPredicate ours,
            int workLink,
            String resource) {
        this.handoffs = handoffs;
        this.threads = handoffs.threads;
        this.intervals = handoffs.context.attachIntervals();
        this.writer = writer;
        this.relay = new RelayWalk(handoffs.context, writer, span, this::isOurs, resource);
        this.output = writer.output;
        this.span = span;
        this.ours = ours;
        this.floor = writer.floor;
        this.workLink = workLink;
        this.lane = output;
    }

    /** Walks back from the thread that had the request at the end, and writes the lane. */
    void from(Lane last, long time) {
        lane = last;
        boolean first = true;
        for (long at = time; !writer.reaches(floor); first = false) {
            long arrived = arrival(at);
            boolean hasSpan = (first && output.isRoute()) || isOurs(lane.ownerAt(arrived));
            if (hasSpan) {
                relay.markOwnWork();
                writer.link(arrived, lane, () -> workLink);
            }
            at = arrived > floor || !hasSpan ? explainGap(arrived, hasSpan) : floor;
        }
        writer.write();
    }

    /** When the thread took up the work that it does, or has just done, at a time. */
    private long arrival(long time) {
        Timeline owners = lane.owners();
        int entry = owners.entryAt(time - 1);
        if (!isOurs(owners.first(entry))) {
            int idle = threads.lastIdleSleep(lane, Math.max(floor, owners.start(entry)), time);
            if (idle >= 0 || entry == 0 || !isOurs(owners.first(entry - 1))) {
                // The thread only ends or starts the span, without making it current.
                int owner = owners.first(entry);
                boolean sameRequest =
                        owner != Spans.NONE && threads.graph.spans().sameTrace(owner, span);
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

    /** Explains the gap before an arrival. Moves to the request's previous thread, and returns when it left there. */
    private long explainGap(long arrived, boolean hasSpan) {
        Lane worker = lane;
        int previous = previous(arrived);
        Lane startThread = output.isRoute() ? requireNonNull(threads.graph.laneOf(span)) : output;
        long left = previous >= 0
                ? intervals.to(previous)
                : output.isRoute() ? leftStartThread(startThread, arrived) : floor;
        int call = handoffs.relayedCall(output, worker, span, ours, left, arrived);
        lane = previous >= 0 ? intervals.lane(previous) : startThread;
        if (previous < 0
                && call < 0
                && worker == startThread
                && left == floor
                && !threads.hasOtherRequest(startThread, span, floor, arrived)) {
            // The thread that started the span had not yet made it current.
            writer.link(floor, startThread, () -> workLink);
            return floor;
        } else if (intervals.areIncomplete(span)) {
            writer.unknown(left, UnknownReason.VIRTUAL_THREAD);
            return left;
        } else if (threads.host.owners().losses.overlaps(left, arrived)) {
            // The request may have been current on any thread meanwhile, so what woke this one explains nothing.
            writer.unknown(left, UnknownReason.LOST_EVENTS);
            return left;
        }
        long due = hasSpan ? threads.host.owners().timerDue(worker.thread().index(), arrived) : Ownership.NO_TIMER;
        if (due != Ownership.NO_TIMER) {
            explainTimer(worker, left, Math.max(left, due), arrived);
            return left;
        }
        Exchanges exchanges = handoffs.exchangeIndex.exchanges;
        long ready = call < 0 ? left : exchanges.answered(call);
        int pooled = handoffs.pools.awaited(span, worker, ready, arrived);
        long bound = pooled < 0 ? ready : handoffs.pools.freed(pooled);
        boolean direct = call < 0 && pooled < 0;
        long since = direct ? floor : bound - 1;
        if (direct && previous >= 0) {
            since = intervals.from(previous);
        }
        if (!direct || previous >= 0) {
            relay.markOwnWork();
        }
        RelayWalk.Source source =
                relay.follow(new RelayWalk.Gap(worker, arrived, hasSpan, since, bound, direct ? lane : null));
        if (source != null) {
            lane = source.lane();
            return source.time();
        } else if (pooled >= 0) {
            writer.link(
                    ready, handoffs.pools.lane(pooled), ConnectionPoolResolver.link(exchanges.connection(pooled), ""));
        }
        return call < 0 ? left : explainCall(call, left);
    }

    /** Explains a gap in which a task slept on an event loop until it was due, and then waited for the loop. */
    private void explainTimer(Lane loop, long left, long due, long arrived) {
        int sleep = threads.firstIdleSleep(loop, due, Math.min(arrived, due + Thresholds.MAX_TIMER_DELAY));
        long awake = sleep < 0 ? due : loop.thread().states().end(sleep);
        boolean busy = sleep < 0 || threads.hasOtherRequest(loop, span, awake, arrived);
        writer.link(awake, loop, WakeupResolver.queue(loop, busy, false));
        writer.timer(left);
    }

    /** Explains a remote call. Moves to the thread that sent it, and returns when that was. */
    private long explainCall(int call, long left) {
        NetworkTraffic traffic = handoffs.exchangeIndex.traffic;
        int response = handoffs.exchangeIndex.exchanges.lastResponse(call);
        int request = new RemoteCallWalk(handoffs.context, writer, span).explain(call, response);
        Lane sender = traffic.sender(request);
        if (sender == null || sender == output) {
            writer.unknown(left, UnknownReason.BETWEEN_THREADS);
            return left;
        }
        lane = sender;
        return traffic.transfers.sent(request);
    }

    /** The attach interval that led to an arrival, or -1. Of tasks that ran in parallel, none led to another. */
    private int previous(long arrived) {
        PrimitiveIterator.OfInt earlier = intervals.endedBy(span, arrived);
        int last = firstOurs(earlier, floor);
        if (last < 0) {
            return -1;
        }
        int owner = lane.ownerAt(arrived);
        int parent = threads.graph.tree().parent(intervals.span(last));
        boolean sibling = intervals.lane(last) == lane
                && !output.isRoute()
                && owner != Spans.NONE
                && owner != intervals.span(last)
                && threads.graph.tree().parent(owner) == parent;
        int before = firstOurs(earlier, floor);
        long middle = intervals.from(last) / 2 + intervals.to(last) / 2;
        boolean parallel = before >= 0
                && intervals.to(before) > middle
                && intervals.from(before) < middle
                && intervals.from(before) > floor
                && intervals.from(last) > floor
                && intervals.lane(before) != threads.graph.laneOf(span)
                && !handedOver(before, last);
        return sibling || parallel ? -1 : last;
    }

    /** Whether one interval's thread woke another's. The waker may then be preempted for long before it detaches. */
    private boolean handedOver(int source, int target) {
        Lane worker = intervals.lane(target);
        int sleep = threads.lastIdleSleep(worker, intervals.from(source), intervals.from(target));
        return sleep >= 0 && threads.waker(worker, sleep) == intervals.lane(source);
    }

    /**
     * The first candidate interval that has one of our spans, is on another thread of the process and ends after a
     * time; or -1. Work in another process is reached by the call that asked for it, so that it is blamed on that
     * server.
     */
    int firstOurs(PrimitiveIterator.OfInt candidates, long after) {
        while (candidates.hasNext()) {
            int interval = candidates.nextInt();
            if (intervals.to(interval) <= after) {
                break;
            } else if (intervals.lane(interval) != output
                    && isOurs(intervals.span(interval))
                    && NetworkTraffic.sameProcess(intervals.lane(interval), output)) {
                return interval;
            }
        }
        return -1;
    }

    /** When the span's starting thread first stopped working for it, but no later than {@code before}. */
    private long leftStartThread(Lane startThread, long before) {
        Timeline owners = startThread.owners();
        int entry = owners.entryAt(floor);
        entry += isOurs(owners.first(entry)) || entry == owners.last() ? 0 : 1;
        if (!isOurs(owners.first(entry))
                || owners.start(entry) >= before
                || threads.lastIdleSleep(startThread, floor, owners.start(entry)) >= 0) {
            return floor;
        }
        while (entry < owners.last() && isOurs(owners.first(entry + 1))) {
            entry++;
        }
        long left = Math.min(before, owners.end(entry));
        Timeline states = startThread.thread().states();
        int state = states.entryAt(left - 1);
        return startThread.thread().activity(state).isAwake() ? left : Math.max(floor, states.start(state));
    }
}
