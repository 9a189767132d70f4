package org.spanwake.engine.internal.graph;

import org.spanwake.engine.internal.kernel.Activity;
import org.spanwake.engine.internal.kernel.FutexCalls;
import org.spanwake.engine.internal.hosts.Host;
import java.util.IdentityHashMap;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.kernel.KernelThread;
import java.util.Map;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.kernel.Unknown;

/**
 * Builds the lane of a mutex: for each stretch between two releases, the thread that its waiters depend on.
 *
 * <p>A release wakes one waiter, and the rest depend on that one while it gets a CPU and takes the lock. But a running
 * thread may take the lock first, which the kernel does not see. The sign of it is that someone goes to sleep on the
 * lock again: from then on it is held, by the thread that releases it next.
 */
final class LockLanes {
    /** How many later releases are searched for a holder that was preempted between unlocking and waking. */
    private static final int LOOK_AHEAD = 64;

    private final MergedGraph graph;
    private final Host host;
    private final Futexes futexes;
    private final FutexCalls calls;
    private final Map<Futex, Built> built = new IdentityHashMap<>();

    private record Built(Lane lane, int sure, int unsure) {}

    LockLanes(MergedGraph graph, Host host, Futexes futexes) {
        this.graph = graph;
        this.host = host;
        this.futexes = futexes;
        this.calls = host.kernel().futexCalls();
    }

    /** Links a waiter to a lock from a time on. */
    void add(Lane waiter, long start, Futex lock) {
        Built target = built.computeIfAbsent(lock, this::build);
        waiter.addLink(start, target.lane(), target.sure());
    }

    private Built build(Futex lock) {
        Built result = new Built(
                graph.addLane(host, null),
                graph.link(Wait.LOCK, lock.resource(), false),
                graph.link(Wait.LOCK, lock.resource(), true));
        long[] sleeps = IntStream.of(lock.waits())
                .filter(wait -> futexes.sleep(wait) >= 0)
                .mapToLong(calls::time)
                .toArray();
        int nextSleep = 0;
        long from = Long.MIN_VALUE;
        int woken = -1;
        for (int i = 0; i < lock.wakes().length; i++) {
            long to = calls.time(lock.wakes()[i]);
            while (nextSleep < sleeps.length && sleeps[nextSleep] < from) {
                nextSleep++;
            }
            long heldFrom = nextSleep < sleeps.length ? Math.min(to, sleeps[nextSleep]) : to;
            addStretch(result, lock, i, from, heldFrom, host.kernel().losses().overlaps(from, to) ? -1 : woken);
            from = to;
            woken = calls.woken(lock.wakes()[i]);
        }
        result.lane().addUnknown(from, Unknown.LOCK_HOLDER);
        return result;
    }

    private void addStretch(Built result, Futex lock, int release, long from, long heldFrom, int woken) {
        KernelThread releaser = futexes.thread(lock.wakes()[release]);
        long to = calls.time(lock.wakes()[release]);
        if (releaser.index() == woken) {
            link(result, from, woken, true);
            return;
        }
        long awakeFrom = awakeSince(releaser, from, to);
        if (heldFrom == to) {
            // Nothing shows when the releaser took the lock, but it was not before it last woke.
            link(result, from, woken, true);
            link(result, awakeFrom, releaser.index(), false);
            return;
        }
        link(result, from, woken, true);
        int late = awakeFrom > heldFrom ? lateReleaser(lock, release, heldFrom) : -1;
        if (late >= 0) {
            link(result, heldFrom, late, false);
            link(result, awakeFrom, releaser.index(), false);
        } else {
            link(result, heldFrom, releaser.index(), true);
        }
    }

    /**
     * Unlocking and waking are two steps, so wakes can come out of order. If the next releaser was asleep while the lock
     * was held, a later one that was awake throughout is the likelier holder.
     */
    private int lateReleaser(Futex lock, int release, long heldFrom) {
        for (int i = release + 1; i < Math.min(lock.wakes().length, release + LOOK_AHEAD); i++) {
            KernelThread later = futexes.thread(lock.wakes()[i]);
            long wake = calls.time(lock.wakes()[i]);
            if (later.activity(later.states().entryAt(calls.time(lock.wakes()[release]))) == Activity.RUNNABLE
                    && awakeSince(later, heldFrom, wake) == heldFrom) {
                return later.index();
            }
        }
        return -1;
    }

    /** The end of a thread's last sleep before {@code to}, or {@code from} if that is later. */
    private static long awakeSince(KernelThread thread, long from, long to) {
        Timeline states = thread.states();
        for (int entry = states.entryAt(to - 1); entry >= 0 && states.end(entry) > from; entry--) {
            if (!thread.activity(entry).isAwake()) {
                return Math.min(to, states.end(entry));
            }
        }
        return from;
    }

    private void link(Built result, long from, int thread, boolean sure) {
        if (thread < 0) {
            result.lane().addUnknown(from, Unknown.LOCK_HOLDER);
        } else {
            result.lane().addLink(from, graph.lane(host, thread), sure ? result.sure() : result.unsure());
        }
    }
}
