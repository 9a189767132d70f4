package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNull;

import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.infer.network.Connection;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Follows a request backwards through threads on which none of its spans is current, such as a selector and its
 * workers. The path is on each only from when it was woken for the request.
 */
final class RelayWalk {

    /**
     * The time before a thread took up a request.
     *
     * @param hasSpan whether the thread marked that moment with one of the request's spans
     * @param since from when a wake-up can have been for it
     * @param bound from when the time is to be explained
     * @param left the thread that had the request until then; null if it was waiting for a response or a connection
     */
    record Gap(
            Lane worker,
            long end,
            boolean hasSpan,
            long since,
            long bound,
            @Nullable Lane left) {}

    /** A thread on which the request was current when it passed it on. */
    record Giver(Lane lane, long time) {}

    private final ThreadHandoffs hops;
    private final HostThreads threads;
    private final BackwardLaneWriter trail;
    private final int span;
    private final IntPredicate ours;
    private final String resource;

    /**
     * Whether anything shows that the threads did the request's work, and did not just hold something that it needed.
     */
    private boolean tied;

    RelayWalk(ThreadHandoffs hops, BackwardLaneWriter trail, int span, IntPredicate ours, String resource) {
        this.hops = hops;
        this.threads = hops.threads;
        this.trail = trail;
        this.span = span;
        this.ours = ours;
        this.resource = resource;
    }

    void tie() {
        tied = true;
    }

    /** Explains a gap back to its bound and returns null, or back to a thread that had the request. */
    @Nullable
    Giver follow(Gap gap) {
        Lane lane = gap.worker();
        long time = gap.end();
        for (int hop = 0; ; hop++) {
            if (hop == Thresholds.MOST_RELAYS) {
                linkWork(gap, lane, gap.bound(), false, false, true);
                break;
            }
            boolean hasSpan = hop == 0 && gap.hasSpan();
            int sleep = hasSpan ? threads.lastIdleSleep(lane, gap.since(), time) : dispatch(lane, gap.since(), time);
            long woken = sleep < 0 ? Long.MIN_VALUE : lane.thread().states().end(sleep);
            Lane waker = sleep < 0 ? null : threads.waker(lane, sleep);
            boolean others = threads.hasOtherRequest(lane, span, Math.max(gap.since(), woken), time);
            boolean forUs = sleep >= 0 && !others;
            boolean byUs = forUs
                    && waker != null
                    && waker != trail.out
                    && ours.test(waker.owners().valueAt(woken));
            linkWork(gap, lane, byUs ? woken : Math.max(gap.bound(), woken), hasSpan, others, forUs);
            if (byUs) {
                return new Giver(requireNonNull(waker), woken);
            } else if (woken <= gap.bound() || !forUs) {
                break;
            } else if (waker == null) {
                explainSleep(lane, sleep, gap.bound());
                break;
            } else if (!isRelay(waker, lane, woken, gap.bound())) {
                break;
            }
            lane = waker;
            time = woken;
        }
        trail.unknown(
                gap.bound(), threads.isEventLoop(lane) ? UnknownReason.SHARED_THREAD : UnknownReason.BETWEEN_THREADS);
        return null;
    }

    private void linkWork(Gap gap, Lane lane, long from, boolean hasSpan, boolean others, boolean forUs) {
        if (hasSpan || others) {
            boolean busy = others || (!forUs && gap.left() != null && gap.left() != lane);
            // A thread that serves requests by turns may have taken up others only because this one was not ready.
            trail.link(from, lane, WakeupResolver.queue(lane, busy, gap.left() == lane && !forUs));
            return;
        }
        Timeline owners = trail.out.owners();
        tied = tied
                || trail.out.isRoute()
                || threads.handedOver(trail.out, lane, threads.takenUp(owners, owners.entryAt(trail.floor)), gap.end());
        trail.link(
                from,
                lane,
                () -> threads.graph.number(new Link(
                        Wait.OTHER,
                        resource,
                        tied
                                ? Resource.NONE
                                : new Resource(
                                        Resource.Kind.THREAD, lane.thread().name()))));
    }

    /**
     * The sleep from which a thread with no span was woken for the request, or -1. A worker that does not say what it
     * works for may also sleep within a task, so its last sleep need not be the one.
     */
    private int dispatch(Lane lane, long since, long time) {
        int sleep = threads.lastIdleSleep(lane, since, time);
        if (threads.isEventLoop(lane) || threads.attaches(lane)) {
            return sleep;
        }
        Timeline states = lane.thread().states();
        for (int tries = 0; sleep >= 0 && tries < Thresholds.MOST_SLEEPS; tries++) {
            Lane waker = threads.waker(lane, sleep);
            if (waker != null
                    && (waker == trail.out
                            || lane.thread().activity(sleep) == Activity.UNBORN
                            || threads.isEventLoop(waker)
                            || ours.test(waker.owners().valueAt(states.end(sleep))))) {
                return sleep;
            }
            sleep = threads.lastIdleSleep(lane, since, states.start(sleep));
        }
        return threads.firstDispatch(lane, since, time);
    }

    /** Whether a waker only passed the request on. If not, this explains what the request waited for. */
    private boolean isRelay(Lane waker, Lane woken, long time, long bound) {
        int entry = waker.owners().entryAt(time);
        if (waker == trail.out) {
            return false;
        } else if (threads.isOtherRequest(waker.owners().first(entry), span)) {
            Link lock = new Link(Wait.OTHER, resource, Resource.UNNAMED_LOCK);
            trail.link(Math.max(bound, threads.takenUp(waker.owners(), entry)), waker, lock);
            return false;
        } else if (threads.isOtherProcess(waker, woken) && !HostThreads.isKernelThread(waker)) {
            trail.link(
                    bound,
                    waker,
                    new Link(
                            Wait.OTHER,
                            resource,
                            new Resource(
                                    Resource.Kind.DEPENDENCY, waker.thread().processName())));
            return false;
        }
        return true;
    }

    /** What ended a worker's last sleep is what the request waited for, also while the worker served others. */
    private void explainSleep(Lane lane, int sleep, long bound) {
        Activity activity = lane.thread().activity(sleep);
        long slept = Math.max(bound, lane.thread().states().start(sleep));
        if (activity == Activity.WOKEN_BY_PACKET) {
            explainPacket(lane, sleep, bound);
        } else if (activity != Activity.WOKEN_BY_TIMER || !threads.isEventLoop(lane)) {
            boolean scheduled = activity == Activity.WOKEN_BY_TIMER && threads.attaches(lane);
            trail.link(
                    scheduled || activity != Activity.WOKEN_BY_TIMER ? slept : bound,
                    lane,
                    new Link(Wait.OTHER, resource));
        }
        if (activity == Activity.WOKEN_BY_TIMER) {
            trail.timer(bound);
        }
    }

    private void explainPacket(Lane lane, int sleep, long bound) {
        ExchangeIndex calls = hops.calls;
        int response = calls.traffic.transfers.of(threads.host, threads.wakingPacket(lane, sleep));
        Connection connection = calls.traffic.connections.of(response);
        if (connection == null || calls.traffic.connections.isRequest(response)) {
            return;
        }
        int exchange = calls.exchangeOf(response);
        if (calls.traffic.transfers.arrived(response) <= bound) {
            trail.network(bound, new Link(Wait.REPLY, connection.server().address()), connection.serverHost() != null);
        } else if (threads.isOtherRequest(calls.spanOf(exchange), span)) {
            trail.unknown(bound, UnknownReason.SEVERAL_CALLS);
        } else {
            tie();
            trail.within(bound, () -> new RemoteCallWalk(calls, hops.fixed, trail, span).explain(exchange, response));
        }
    }
}
