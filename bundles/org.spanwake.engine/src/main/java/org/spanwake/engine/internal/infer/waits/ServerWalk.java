package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNull;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.infer.network.Exchanges;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * Explains a server's part of a call, from the thread that answered back to the request's arrival. The path stays on
 * each thread only while it worked for this call.
 */
final class ServerWalk {
    private final RemoteCallWalk call;
    private final ExchangeIndex exchangeIndex;
    private final NetworkTraffic traffic;
    private final MergedGraph graph;
    private final Spans spans;
    private final Exchanges exchanges;
    private final PlaceholderLanes placeholders;
    private final BackwardLaneWriter writer;
    private final int exchange;
    private final int span;

    /** The link to a thread that works for the call. */
    private Link workLink;

    /** When the server had the whole request. */
    private long delivered;

    ServerWalk(RemoteCallWalk call, int exchange, int span, Link workLink) {
        this.call = call;
        this.exchangeIndex = call.context().exchangeIndex();
        this.exchanges = exchangeIndex.exchanges;
        this.traffic = exchangeIndex.traffic;
        this.graph = traffic.graph;
        this.spans = graph.spans();
        this.placeholders = call.context().placeholders();
        this.writer = call.writer();
        this.exchange = exchange;
        this.span = span;
        this.workLink = workLink;
    }

    void from(Lane responder, int response, long requestDelivered) {
        delivered = requestDelivered;
        long sent = traffic.transfers.sent(response);
        int served = writer.reaches(delivered) ? Spans.NONE : servedSpan(responder, response);
        if (NetworkTraffic.sameProcess(responder, writer.output) || (served != Spans.NONE && isSameService(served))) {
            workLink = workLink.waitingFor(Resource.NONE);
        }
        if (served == Spans.NONE) {
            followRelays(responder, sent, delivered);
            return;
        }
        long start = Math.max(delivered, spans.start(served));
        followRelays(responder, sent, Math.max(start, spans.end(served)));
        writer.link(start, requireNonNull(graph.routeOf(served)), workLink);
        followRelays(requireNonNull(graph.laneOf(served)), start, delivered);
    }

    private boolean isSameService(int served) {
        String service = spans.service(served);
        KernelThread server = requireNonNull(graph.laneOf(served)).thread();
        return !service.isEmpty()
                && !service.equals(Spans.UNNAMED)
                && service.equals(spans.service(span))
                && spans.host(served) == spans.host(span)
                && server.processName().equals(writer.output.thread().processName());
    }

    /** The outermost span of the caller's trace that the server opened for the call, or {@link Spans#NONE}. */
    private int servedSpan(Lane responder, int response) {
        int served = span == Spans.NONE ? Spans.NONE : traffic.spanOfResponse(response);
        if (served == Spans.NONE
                || served == span
                || !spans.sameTrace(served, span)
                || graph.tree().isBelow(span, served)) {
            return Spans.NONE;
        }
        served = traffic.outermostInProcess(served, responder, delivered);
        return graph.laneOf(served) == null ? Spans.NONE : served;
    }

    /** Walks back to {@code bound} through the server's threads, their wakers and the calls that they passed on. */
    private void followRelays(Lane last, long until, long bound) {
        Lane lane = last;
        long time = until;
        for (int relays = 0; lane != null && relays < Thresholds.MAX_RELAYS && !writer.reaches(bound); relays++) {
            HostThreads threads = traffic.threads(lane.host());
            RemoteCallWalk onward = threads.isEventLoop(lane) && span != Spans.NONE ? call.onward() : null;
            int passedOn = onward == null ? -1 : lastOnwardCall(lane, bound, time);
            int sleep = explainWork(threads, lane, passedOn < 0 ? bound : exchanges.answered(passedOn), time);
            if (onward != null && passedOn >= 0) {
                writer.link(exchanges.answered(passedOn), placeholders.sharedThread, workLink);
                int request = onward.explain(passedOn, exchanges.lastResponse(passedOn));
                lane = traffic.sender(request);
                time = traffic.transfers.sent(request);
            } else if (sleep >= 0) {
                explainSleep(threads, lane, sleep, bound);
                time = lane.thread().states().end(sleep);
                lane = threads.waker(lane, sleep);
            }
        }
        writer.linkToShared(bound, placeholders.sharedThread, workLink);
    }

    private int lastOnwardCall(Lane lane, long after, long by) {
        return exchangeIndex.lastAnswered(
                span, one -> one != exchange && exchanges.sent(one) >= delivered, lane, after, by);
    }

    /** Explains the time since a thread was woken, or since a time. Returns the sleep that it was woken from, or -1. */
    private int explainWork(HostThreads threads, Lane lane, long since, long time) {
        long other = Math.max(threads.lastOtherRequest(lane, span, since, time), lastOtherResponse(lane, since, time));
        int sleep = threads.isEventLoop(lane)
                ? threads.lastIdleSleep(lane, since, time)
                : threads.firstDispatch(lane, Math.max(since, other), time);
        long woken = sleep < 0 ? since : lane.thread().states().end(sleep);
        if (other > woken) {
            writer.link(other, lane, workLink);
            explainQueue(threads, lane, woken, other);
        }
        writer.link(woken, lane, workLink);
        return sleep;
    }

    private long lastOtherResponse(Lane lane, long since, long time) {
        int[] responses = exchangeIndex.responses(lane);
        int place = exchangeIndex.responseBefore(responses, time);
        int least = Math.max(0, place - Thresholds.MAX_CALLS_AHEAD);
        for (; place >= least && sent(responses, place) > since; place--) {
            int other = exchangeIndex.exchangeOf(responses[place]);
            if (other != exchange && (span == Spans.NONE || exchangeIndex.spanOf(other) != span)) {
                return sent(responses, place);
            }
        }
        return Long.MIN_VALUE;
    }

    private long sent(int[] responses, int place) {
        return place < 0 ? Long.MIN_VALUE : traffic.transfers.sent(responses[place]);
    }

    /** Explains the time in which the thread served other calls before ours. */
    private void explainQueue(HostThreads threads, Lane lane, long from, long to) {
        if (threads.hasSpans(lane)) {
            Resource worker = new Resource(Resource.Kind.WORKER, lane.thread().name());
            boolean behind = threads.hasOtherRequest(lane, span, from, to);
            String detail = lane.role().isEmpty() ? workLink.detail() : lane.role();
            Link queued = new Link(workLink.kind(), workLink.resource(), workLink.uncertain(), worker, detail);
            writer.link(from, lane, behind ? queued : workLink);
            return;
        }
        String server = workLink.waitsFor().name();
        Link held = workLink.waitingFor(new Resource(Resource.Kind.DEPENDENCY_LOCK, server));
        int[] responses = exchangeIndex.responses(lane);
        int last = exchangeIndex.responseBefore(responses, to + 1);
        int least = Math.max(0, last - Thresholds.MAX_CALLS_AHEAD);
        for (int place = last; place >= least && !writer.reaches(from); place--) {
            long answered = sent(responses, place);
            int other = exchangeIndex.exchangeOf(responses[place]);
            int holder = exchangeIndex.spanOf(other);
            long turn = Math.max(from, sent(responses, place - 1));
            Lane route = threads.isOtherRequest(holder, span) ? graph.routeOf(holder) : null;
            // An event loop may read several requests before it answers any. Only the time for one that it had already
            // begun is surely not spent on ours.
            boolean sure = !threads.isEventLoop(lane) || turn <= delivered && wasBusy(lane);
            if (route != null && sure && !overtook(other) && answered <= spans.end(holder)) {
                long begun = Math.max(spans.start(holder), exchanges.delivered(other));
                writer.link(Math.max(turn, begun), route, held);
            }
            boolean stayedAwake = threads.lastIdleSleep(lane, turn, answered) < 0;
            writer.link(turn, stayedAwake ? lane : placeholders.sharedThread, workLink);
        }
    }

    /** Whether a later request on our connection was answered first. Such a server does not take calls in turn. */
    private boolean overtook(int other) {
        return exchange >= 0
                && exchanges.connection(other) == exchanges.connection(exchange)
                && exchanges.delivered(other) > delivered;
    }

    /** Whether an event loop was busy when our request arrived. One that was just waking reads both together. */
    private boolean wasBusy(Lane loop) {
        return loop.thread().activity(loop.thread().states().entryAt(delivered)) != Activity.RUNNABLE;
    }

    /** Explains a sleep that no thread ended, at which the walk stops. Does nothing for other sleeps. */
    private void explainSleep(HostThreads threads, Lane lane, int sleep, long bound) {
        Activity activity = lane.thread().activity(sleep);
        if (activity == Activity.WOKEN_BY_TIMER) {
            writer.link(bound, threads.isEventLoop(lane) ? placeholders.timer : lane, workLink);
        } else if (activity == Activity.UNKNOWN) {
            writer.link(Math.max(bound, lane.thread().states().start(sleep)), lane, workLink);
        } else if (activity == Activity.WOKEN_BY_PACKET
                && exchange >= 0
                && traffic.transfers.of(lane.host(), threads.wakingPacket(lane, sleep))
                        == exchanges.lastRequest(exchange)) {
            writer.network(bound, new Link(Wait.REPLY, workLink.resource()), true);
        }
    }
}
