package org.spanwake.engine.internal.graph;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.PrimitiveIterator;
import java.util.function.IntPredicate;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.kernel.Activity;
import org.spanwake.engine.internal.kernel.Unknown;
import org.spanwake.engine.internal.sync.Spans;

/**
 * Follows a request backwards from thread to thread by its attach events, and explains the time in between.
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
final class HopWalk {
    private final MergedGraph graph;
    private final Host host;
    private final Stints stints;
    private final PacketWaits packets;
    private final Lane out;
    private final int span;
    private final IntPredicate ours;
    private final long floor;
    private final int atWork;

    /** The nodes, as they are found from the last to the first. */
    private final Deque<Runnable> nodes = new ArrayDeque<>();

    private long explainedFrom;

    /** The thread that the walk is on. */
    private Lane lane;

    HopWalk(
            Stints stints,
            PacketWaits packets,
            Lane out,
            int span,
            IntPredicate ours,
            long floor,
            long end,
            int atWork) {
        this.graph = stints.graph;
        this.host = out.host();
        this.stints = stints;
        this.packets = packets;
        this.out = out;
        this.span = span;
        this.ours = ours;
        this.floor = floor;
        this.explainedFrom = end;
        this.atWork = atWork;
        this.lane = out;
    }

    void from(Lane last, long time) {
        lane = last;
        for (long at = time; explainedFrom > floor; ) {
            long arrived = arrival(at);
            link(arrived, lane, atWork);
            at = arrived > floor ? explainGap(arrived) : floor;
        }
        nodes.forEach(Runnable::run);
    }

    /** When the thread took up the work that it does, or has just done, at a time. */
    private long arrival(long time) {
        Timeline owners = lane.owners();
        int entry = owners.entryAt(time - 1);
        if (!isOurs(owners.first(entry))) {
            int idle = stints.idleSleep(lane, Math.max(floor, owners.start(entry)), time);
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
    private long explainGap(long arrived) {
        Lane worker = lane;
        int previous = previous(arrived);
        Lane home = out.isRoute() ? requireNonNull(graph.laneOf(span)) : out;
        long left = previous >= 0 ? stints.to(previous) : out.isRoute() ? leftHome(home, arrived) : floor;
        lane = previous >= 0 ? stints.lane(previous) : home;
        if (previous < 0 && worker == home && !hasOtherRequest(home, floor, arrived) && left == floor) {
            // The thread that started the span had not yet made it current.
            link(floor, home, atWork);
            return floor;
        } else if (stints.areIncomplete(span)) {
            unknown(left, Unknown.VIRTUAL_THREAD);
            return left;
        }
        int sleep = stints.idleSleep(worker, previous < 0 ? floor : stints.from(previous), arrived);
        long woken = sleep < 0 ? Long.MIN_VALUE : worker.thread().states().end(sleep);
        int wakerIndex = sleep < 0 ? -1 : Futexes.waker(host.kernel(), worker.thread(), sleep);
        Lane waker = wakerIndex < 0 ? null : graph.lane(host, wakerIndex);
        boolean wokenForUs = sleep >= 0 && !hasOtherRequest(worker, woken, arrived);
        // A thread that serves requests by turns may have taken up others only because this one was not ready.
        int queue = graph.link(Wait.QUEUE, worker.thread().name(), lane == worker && !wokenForUs);
        if (wokenForUs && waker != null && waker != out && isOurs(waker.owners().valueAt(woken))) {
            link(woken, worker, queue);
            lane = waker;
            return woken;
        }
        link(Math.max(left, woken), worker, queue);
        if (woken > left && wokenForUs) {
            explainSleep(worker, sleep, waker, left);
        } else if (woken > left) {
            unknown(left, Unknown.BETWEEN_THREADS);
        }
        return left;
    }

    /** What ended the worker's last sleep is what the request waited for, also while the worker served others. */
    private void explainSleep(Lane worker, int sleep, @Nullable Lane waker, long left) {
        long slept = worker.thread().states().start(sleep);
        link(Math.max(left, slept), worker, atWork);
        int other = graph.link(Wait.OTHER, "", false);
        Activity activity = worker.thread().activity(sleep);
        if (slept <= left) {
            return;
        } else if (!hasOtherRequest(worker, left, slept)) {
            // With no spans on it, the thread's sleep may as well lie within a request that was not sampled.
            link(left, worker, other);
        } else if (waker != null && waker != out) {
            link(left, waker, other);
        } else if (activity == Activity.WOKEN_BY_TIMER) {
            add(left, start -> out.add(start, State.TIMER, 0, 0));
        } else if (activity == Activity.WOKEN_BY_PACKET) {
            add(left, start -> packets.add(out, worker, sleep, start, slept));
        } else {
            unknown(left, Unknown.BETWEEN_THREADS);
        }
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
        int sleep = stints.idleSleep(worker, stints.from(giver), stints.from(taker));
        return sleep >= 0
                && Futexes.waker(host.kernel(), worker.thread(), sleep)
                        == stints.lane(giver).thread().index();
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
                || stints.idleSleep(home, floor, owners.start(entry)) >= 0) {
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

    private boolean hasOtherRequest(Lane thread, long from, long to) {
        Timeline owners = thread.owners();
        for (int entry = owners.entryAt(from); entry < owners.size() && owners.start(entry) < to; entry++) {
            if (owners.first(entry) != Spans.NONE && !graph.spans().sameTrace(owners.first(entry), span)) {
                return true;
            }
        }
        return false;
    }

    private void link(long from, Lane target, int link) {
        add(from, start -> out.addLink(start, target, link));
    }

    void unknown(long from, Unknown reason) {
        add(from, start -> out.addUnknown(start, reason));
    }

    private void add(long from, LongConsumer node) {
        long start = Math.max(floor, from);
        if (start < explainedFrom) {
            nodes.push(() -> node.accept(start));
            explainedFrom = start;
        }
    }
}
