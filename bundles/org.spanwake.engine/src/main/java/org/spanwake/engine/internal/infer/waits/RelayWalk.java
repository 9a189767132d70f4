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
 * Follows a request backwards through relays: threads on which none of its spans is current, such as a selector and its
 * workers. The path is on each relay only from when the relay was woken for the request.
 */
final class RelayWalk {
    /**
     * The time before a thread took up a request.
     *
     * @param hasSpan whether the thread made one of the request's spans current at the end
     * @param since the earliest time at which a wake-up can have been for the request
     * @param bound the earliest time to explain
     * @param left the request's previous thread; null if the request was waiting for a response or a connection
     */
    record Gap(
            Lane worker,
            long end,
            boolean hasSpan,
            long since,
            long bound,
            @Nullable Lane left) {}

    /** A thread on which the request was current when it passed it on. */
    record Source(Lane lane, long time) {}

    private final HostContext context;
    private final HostThreads threads;
    private final BackwardLaneWriter writer;
    private final int span;
    private final IntPredicate ours;
    private final String resource;

    /** Whether there is evidence that the relays did the request's work, and did not just hold something it needed. */
    private boolean ownWork;

    RelayWalk(HostContext context, BackwardLaneWriter writer, int span, IntPredicate ours, String resource) {
        this.context = context;
        this.threads = context.threads();
        this.writer = writer;
        this.span = span;
        this.ours = ours;
        this.resource = resource;
    }

    void markOwnWork() {
        ownWork = true;
    }

    /** Explains a gap back to its bound and returns null, or back to a thread that had the request. */
    @Nullable
    Source follow(Gap gap) {
        Lane lane = gap.worker();
        long time = gap.end();
        for (int relays = 0; ; relays++) {
            if (relays == Thresholds.MAX_RELAYS) {
                linkWork(gap, lane, gap.bound(), false, false, true);
                break;
            }
            boolean hasSpan = relays == 0 && gap.hasSpan();
            int sleep =
                    hasSpan ? threads.lastIdleSleep(lane, gap.since(), time) : dispatchSleep(lane, gap.since(), time);
            long woken = sleep < 0 ? Long.MIN_VALUE : lane.thread().states().end(sleep);
            Lane waker = sleep < 0 ? null : threads.waker(lane, sleep);
            boolean servedOthers = threads.hasOtherRequest(lane, span, Math.max(gap.since(), woken), time);
            boolean wokenForUs = sleep >= 0 && !servedOthers;
            boolean wokenByUs =
                    wokenForUs && waker != null && waker != writer.output && ours.test(waker.ownerAt(woken));
            linkWork(gap, lane, wokenByUs ? woken : Math.max(gap.bound(), woken), hasSpan, servedOthers, wokenForUs);
            if (wokenByUs) {
                return new Source(requireNonNull(waker), woken);
            } else if (woken <= gap.bound() || !wokenForUs) {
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
        writer.unknown(
                gap.bound(), threads.isEventLoop(lane) ? UnknownReason.SHARED_THREAD : UnknownReason.BETWEEN_THREADS);
        return null;
    }

    /** Links to a thread: as a queue if the request waited for its turn there, and otherwise as work for it. */
    private void linkWork(Gap gap, Lane lane, long from, boolean hasSpan, boolean servedOthers, boolean wokenForUs) {
        if (hasSpan || servedOthers) {
            boolean busy = servedOthers || (!wokenForUs && gap.left() != null && gap.left() != lane);
            // A thread that serves requests by turns may have taken up others only because this one was not ready.
            writer.link(from, lane, WakeupResolver.queue(lane, busy, gap.left() == lane && !wokenForUs));
            return;
        }
        Timeline owners = writer.output.owners();
        ownWork = ownWork
                || writer.output.isRoute()
                || threads.handedOver(
                        writer.output, lane, threads.requestStart(owners, owners.entryAt(writer.floor)), gap.end());
        linkRelay(from, lane);
    }

    /** Links to a thread with no span. Without evidence that it worked for the request, it is what was waited for. */
    private void linkRelay(long from, Lane lane) {
        writer.link(from, lane, () -> {
            Resource waitsFor = ownWork ? Resource.NONE : Resource.ofThread(lane);
            return threads.graph.number(new Link(Wait.OTHER, resource, waitsFor));
        });
    }

    /**
     * The sleep from which a thread with no span was woken for the request, or -1. A worker without attach events may
     * also sleep within a task, so it need not be the last sleep.
     */
    private int dispatchSleep(Lane lane, long since, long time) {
        int sleep = threads.lastIdleSleep(lane, since, time);
        if (threads.isEventLoop(lane) || threads.attaches(lane)) {
            return sleep;
        }
        Timeline states = lane.thread().states();
        for (int tries = 0; sleep >= 0 && tries < Thresholds.MAX_SLEEPS; tries++) {
            Lane waker = threads.waker(lane, sleep);
            if (waker != null
                    && (waker == writer.output
                            || lane.thread().activity(sleep) == Activity.UNBORN
                            || threads.isEventLoop(waker)
                            || ours.test(waker.ownerAt(states.end(sleep))))) {
                return sleep;
            }
            sleep = threads.lastIdleSleep(lane, since, states.start(sleep));
        }
        return threads.firstDispatch(lane, since, time);
    }

    /** Whether a waker only passed the request on. If not, this explains what the request waited for. */
    private boolean isRelay(Lane waker, Lane woken, long time, long bound) {
        int entry = waker.owners().entryAt(time);
        if (waker == writer.output) {
            return false;
        } else if (threads.isOtherRequest(waker.owners().first(entry), span)) {
            Link lock = new Link(Wait.OTHER, resource, Resource.UNNAMED_LOCK);
            writer.link(Math.max(bound, threads.requestStart(waker.owners(), entry)), waker, lock);
            return false;
        } else if (HostThreads.isOtherProcess(waker, woken) && !HostThreads.isKernelThread(waker)) {
            writer.link(bound, waker, new Link(Wait.OTHER, resource, Resource.ofDependency(waker)));
            return false;
        }
        return true;
    }

    /**
     * Explains the rest of a gap by what ended a worker's sleep. The request waited for that same thing, also while the
     * worker served others.
     */
    private void explainSleep(Lane lane, int sleep, long bound) {
        Activity activity = lane.thread().activity(sleep);
        long slept = Math.max(bound, lane.thread().states().start(sleep));
        if (activity == Activity.WOKEN_BY_PACKET) {
            explainPacket(lane, sleep, bound);
        } else if (activity != Activity.WOKEN_BY_TIMER) {
            writer.link(slept, lane, new Link(Wait.OTHER, resource));
        } else {
            if (!threads.isEventLoop(lane)) {
                linkRelay(threads.attaches(lane) ? slept : bound, lane);
            }
            writer.timer(bound);
        }
    }

    private void explainPacket(Lane lane, int sleep, long bound) {
        ExchangeIndex exchangeIndex = context.exchangeIndex();
        int response = exchangeIndex.traffic.transfers.of(threads.host, threads.wakingPacket(lane, sleep));
        Connection connection = exchangeIndex.traffic.connections.of(response);
        if (connection == null || exchangeIndex.traffic.connections.isRequest(response)) {
            return;
        }
        int exchange = exchangeIndex.exchangeOf(response);
        if (exchangeIndex.traffic.transfers.arrived(response) <= bound) {
            writer.network(bound, new Link(Wait.REPLY, connection.server().address()), connection.serverHost() != null);
        } else if (threads.isOtherRequest(exchangeIndex.spanOf(exchange), span)) {
            writer.unknown(bound, UnknownReason.SEVERAL_CALLS);
        } else {
            markOwnWork();
            writer.within(bound, () -> new RemoteCallWalk(context, writer, span).explain(exchange, response));
        }
    }
}
