package org.spanwake.engine.internal.graph;

import java.util.ArrayDeque;
import java.util.Deque;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.kernel.KernelThread;
import org.spanwake.engine.internal.sync.Spans;

/**
 * Links the waits on futexes that are no mutex. Some are lock waits all the same: a JVM parks each waiter on an address
 * of its own, so the holders are found by going back from each releaser to the thread that had released it.
 */
final class ParkedWaits {
    private final MergedGraph graph;
    private final Host host;
    private final Futexes futexes;
    private final Handoffs handoffs;
    private final Releases releases;
    /** The lane of a lock whose holder is never known. */
    private final Lane unheld;

    /** The holder is -1 where it cannot be told. */
    private record Hold(long from, int holder, boolean sure) {}

    ParkedWaits(MergedGraph graph, Host host, Futexes futexes, Handoffs handoffs) {
        this.graph = graph;
        this.host = host;
        this.futexes = futexes;
        this.handoffs = handoffs;
        this.unheld = graph.addLane(host, null);
        this.releases = new Releases(graph, host, futexes, handoffs);
    }

    /** Adds the nodes of a sleep within a futex wait. Returns false if nothing but a timeout ended it. */
    boolean add(Lane lane, long start, long end, int wait) {
        String resource = futexes.of(wait).resource();
        if (releases.releaser(wait) < 0) {
            boolean lock = releases.backedOff(wait) && releases.isMonitor(wait);
            if (lock) {
                lane.addLink(start, unheld, graph.link(Wait.LOCK, resource, true));
            }
            return lock;
        }
        if (!isLockWait(wait)) {
            handoffs.add(lane, start, end, graph.lane(host, releases.releaser(wait)), releases.time(wait), resource);
            return true;
        }
        for (Hold hold : holds(wait, start)) {
            if (hold.from() < end) {
                Lane target = hold.holder() < 0 ? unheld : graph.lane(host, hold.holder());
                lane.addLink(Math.max(start, hold.from()), target, graph.link(Wait.LOCK, resource, !hold.sure()));
            }
        }
        return true;
    }

    private boolean isLockWait(int wait) {
        if (releases.releaser(wait) < 0) {
            return false;
        }
        Lane waiter = graph.lane(host, futexes.thread(wait).index());
        Lane waker = graph.lane(host, releases.releaser(wait));
        long start = releases.firstTry(wait);
        if (Handoffs.isPause(waker)
                || handoffs.childStart(waiter, start, waker, releases.time(wait)) != Handoffs.NO_CHILD) {
            return false;
        }
        int own = waiter.owners().valueAt(start);
        int theirs = waker.owners().valueAt(releases.time(wait));
        return releases.isMonitor(wait)
                || (own != Spans.NONE && theirs != Spans.NONE && !graph.spans().sameTrace(own, theirs));
    }

    /** The holders from {@code start} to the wait's release, in order of time. */
    private Deque<Hold> holds(int wait, long start) {
        Deque<Hold> holds = new ArrayDeque<>();
        int waiter = futexes.thread(wait).index();
        for (int link = wait; ; ) {
            Lane holder = graph.lane(host, releases.releaser(link));
            long released = releases.time(link);
            int span = holder.owners().valueAt(released);
            int earlier = longestLockWait(
                    holder.thread(), span == Spans.NONE ? start : graph.spans().start(span), released);
            // A holder that had been waiting since before our start is simply followed into that wait.
            if (earlier >= 0 && releases.firstTry(earlier) > start && releases.releaser(earlier) != waiter) {
                holds.addFirst(new Hold(releases.time(earlier), holder.thread().index(), link == wait));
                link = earlier;
                continue;
            }
            long arrived = arrival(holder, released);
            holds.addFirst(new Hold(arrived, holder.thread().index(), link == wait && arrived <= start));
            if (arrived > start) {
                holds.addFirst(new Hold(start, -1, false));
            }
            return holds;
        }
    }

    /** When a thread took up the request that it works for at a time. It held no lock for that request before. */
    private long arrival(Lane lane, long time) {
        Timeline owners = lane.owners();
        int entry = owners.entryAt(time);
        int span = owners.get(entry, 0);
        if (span == Spans.NONE) {
            return Long.MIN_VALUE;
        }
        while (owners.get(entry - 1, 0) != Spans.NONE && graph.spans().sameTrace(span, owners.get(entry - 1, 0))) {
            entry--;
        }
        return owners.start(entry);
    }

    private int longestLockWait(KernelThread thread, long from, long to) {
        int longest = -1;
        Timeline calls = thread.calls();
        for (int entry = calls.entryAt(from); entry < calls.size() && calls.start(entry) < to; entry++) {
            int call = host.kernel().futexCall(thread, entry);
            if (call >= 0
                    && isLockWait(call)
                    && releases.time(call) < to
                    && (longest < 0 || length(call) > length(longest))) {
                longest = call;
            }
        }
        return longest;
    }

    private long length(int wait) {
        return releases.time(wait) - releases.firstTry(wait);
    }
}
