package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNull;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * Explains a server's part of a call, from the thread that answered back to the request's arrival. The path stays on
 * each thread only for as long as that worked for this call.
 */
final class ServerWalk {

    private final RemoteCallWalk call;
    private final ExchangeIndex calls;
    private final NetworkTraffic traffic;
    private final MergedGraph graph;
    private final PlaceholderLanes fixed;
    private final BackwardLaneWriter trail;
    private final int exchange;
    private final int span;

    /** The link to a thread that works for the call. */
    private Link work;

    private long delivered;

    ServerWalk(
            RemoteCallWalk call,
            ExchangeIndex calls,
            PlaceholderLanes fixed,
            BackwardLaneWriter trail,
            int exchange,
            int span,
            Link work) {
        this.call = call;
        this.calls = calls;
        this.traffic = calls.traffic;
        this.graph = traffic.graph;
        this.fixed = fixed;
        this.trail = trail;
        this.exchange = exchange;
        this.span = span;
        this.work = work;
    }

    void from(Lane responder, int response, long requestDelivered) {
        delivered = requestDelivered;
        long sent = traffic.transfers.sent(response);
        int served = trail.reaches(delivered) ? Spans.NONE : servedSpan(responder, response);
        if (NetworkTraffic.sameProcess(responder, trail.out) || (served != Spans.NONE && isSameService(served))) {
            work = waitingFor(Resource.NONE);
        }
        if (served == Spans.NONE) {
            relay(responder, sent, delivered);
            return;
        }
        long start = Math.max(delivered, graph.spans().start(served));
        relay(responder, sent, Math.max(start, graph.spans().end(served)));
        trail.link(start, requireNonNull(graph.routeOf(served)), work);
        relay(requireNonNull(graph.laneOf(served)), start, delivered);
    }

    private boolean isSameService(int served) {
        String service = graph.spans().service(served);
        return !service.isEmpty()
                && !service.equals(Spans.UNNAMED)
                && service.equals(graph.spans().service(span))
                && graph.spans().host(served) == graph.spans().host(span)
                && requireNonNull(graph.laneOf(served))
                        .thread()
                        .processName()
                        .equals(trail.out.thread().processName());
    }

    private Link waitingFor(Resource resource) {
        return new Link(work.kind(), work.resource(), false, resource, work.detail());
    }

    /** The outermost span of the caller's trace that the server opened for the call, or {@link Spans#NONE}. */
    private int servedSpan(Lane responder, int response) {
        int served = span == Spans.NONE ? Spans.NONE : calls.senders.spanOfResponse(response);
        if (served == Spans.NONE
                || served == span
                || !graph.spans().sameTrace(served, span)
                || graph.tree().isBelow(span, served)) {
            return Spans.NONE;
        }
        for (int up = graph.tree().parent(served);
                up != Spans.NONE
                        && NetworkTraffic.sameProcess(graph.laneOf(up), responder)
                        && graph.spans().start(up) >= delivered;
                up = graph.tree().parent(up)) {
            served = up;
        }
        return graph.laneOf(served) == null ? Spans.NONE : served;
    }

    private void relay(Lane last, long until, long bound) {
        Lane lane = last;
        long time = until;
        for (int hop = 0; lane != null && hop < Thresholds.MOST_RELAYS && !trail.reaches(bound); hop++) {
            HostThreads threads = traffic.threads(lane.host());
            RemoteCallWalk onward = threads.isEventLoop(lane) && span != Spans.NONE ? call.onward() : null;
            int passedOn = onward == null
                    ? -1
                    : calls.lastAnswered(
                            span, one -> one != exchange && calls.exchanges.sent(one) >= delivered, lane, bound, time);
            int sleep = explainWork(threads, lane, passedOn < 0 ? bound : calls.exchanges.answered(passedOn), time);
            if (onward != null && passedOn >= 0) {
                trail.link(calls.exchanges.answered(passedOn), fixed.shared(), work);
                int request = onward.explain(passedOn, calls.exchanges.lastResponse(passedOn));
                lane = traffic.sender(request);
                time = traffic.transfers.sent(request);
            } else if (sleep >= 0) {
                explainSleep(threads, lane, sleep, bound);
                time = lane.thread().states().end(sleep);
                lane = threads.waker(lane, sleep);
            }
        }
        trail.link(bound, fixed.shared(), work);
    }

    /** Explains the time since a thread was woken, or since a time. Returns the sleep that it was woken from, or -1. */
    private int explainWork(HostThreads threads, Lane lane, long since, long time) {
        long other = Math.max(threads.lastOtherRequest(lane, span, since, time), lastOtherResponse(lane, since, time));
        int sleep = threads.isEventLoop(lane)
                ? threads.lastIdleSleep(lane, since, time)
                : threads.firstDispatch(lane, Math.max(since, other), time);
        long woken = sleep < 0 ? since : lane.thread().states().end(sleep);
        if (other > woken) {
            trail.link(other, lane, work);
            explainQueue(threads, lane, woken, other);
        }
        trail.link(woken, lane, work);
        return sleep;
    }

    private long lastOtherResponse(Lane lane, long since, long time) {
        int[] responses = calls.responses(lane);
        int place = calls.responseBefore(responses, time);
        for (int least = Math.max(0, place - Thresholds.MOST_CALLS_AHEAD);
                place >= least && sent(responses, place) > since;
                place--) {
            if (isOther(calls.exchangeOf(responses[place]))) {
                return sent(responses, place);
            }
        }
        return Long.MIN_VALUE;
    }

    private long sent(int[] responses, int place) {
        return place < 0 ? Long.MIN_VALUE : traffic.transfers.sent(responses[place]);
    }

    private boolean isOther(int other) {
        int theirs = calls.spanOf(other);
        return other != exchange && (theirs == Spans.NONE || span == Spans.NONE || theirs != span);
    }

    /** The thread served others first. */
    private void explainQueue(HostThreads threads, Lane lane, long from, long to) {
        if (threads.hasSpans(lane.thread().process())) {
            boolean behind = threads.hasOtherRequest(lane, span, from, to);
            trail.link(
                    from,
                    lane,
                    behind
                            ? waitingFor(new Resource(
                                    Resource.Kind.WORKER, lane.thread().name()))
                            : work);
            return;
        }
        Link held = waitingFor(
                new Resource(Resource.Kind.DEPENDENCY_LOCK, work.waitsFor().name()));
        int[] responses = calls.responses(lane);
        int place = calls.responseBefore(responses, to + 1);
        for (int least = Math.max(0, place - Thresholds.MOST_CALLS_AHEAD);
                place >= least && !trail.reaches(from);
                place--) {
            int other = calls.exchangeOf(responses[place]);
            int holder = calls.spanOf(other);
            long turn = Math.max(from, sent(responses, place - 1));
            Lane route = threads.isOtherRequest(holder, span) ? graph.routeOf(holder) : null;
            // A loop may read several requests before it answers any. Only one that it had begun is surely not ours.
            boolean sure = !threads.isEventLoop(lane) || turn <= delivered && wasBusy(lane);
            if (route != null
                    && sure
                    && !overtook(other)
                    && sent(responses, place) <= graph.spans().end(holder)) {
                trail.link(
                        Math.max(turn, Math.max(graph.spans().start(holder), calls.exchanges.delivered(other))),
                        route,
                        held);
            }
            trail.link(
                    turn, threads.lastIdleSleep(lane, turn, sent(responses, place)) < 0 ? lane : fixed.shared(), work);
        }
    }

    /** A server that answers a later request of the same connection first does not take its calls in turn. */
    private boolean overtook(int other) {
        return exchange >= 0
                && calls.exchanges.connection(other) == calls.exchanges.connection(exchange)
                && calls.exchanges.delivered(other) > delivered;
    }

    /** A loop that had only been woken when the request arrived reads it together with the one that woke it. */
    private boolean wasBusy(Lane loop) {
        return loop.thread().activity(loop.thread().states().entryAt(delivered)) != Activity.RUNNABLE;
    }

    /** Where no thread ended the sleep, the walk ends with it. */
    private void explainSleep(HostThreads threads, Lane lane, int sleep, long bound) {
        Activity activity = lane.thread().activity(sleep);
        if (activity == Activity.WOKEN_BY_TIMER) {
            trail.link(bound, threads.isEventLoop(lane) ? fixed.timer : lane, work);
        } else if (activity == Activity.UNKNOWN) {
            trail.link(Math.max(bound, lane.thread().states().start(sleep)), lane, work);
        } else if (activity == Activity.WOKEN_BY_PACKET
                && exchange >= 0
                && traffic.transfers.of(lane.host(), threads.wakingPacket(lane, sleep))
                        == calls.exchanges.lastRequest(exchange)) {
            trail.network(bound, new Link(Wait.REPLY, work.resource()), true);
        }
    }
}
