package org.spanwake.engine.internal.infer.waits;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.FutexCalls;
import org.spanwake.engine.internal.model.kernel.KernelThread;

/**
 * Resolves waits for a mutex. Each mutex gets a lane, which links to the thread that its waiters depend on.
 *
 * <p>A release wakes one waiter, and the rest depend on that one while it gets a CPU and takes the lock. But a running
 * thread may take the lock first, which the kernel does not see. The sign of it is that someone goes to sleep on the
 * lock again: from then on it is held, by the thread that releases it next.
 */
final class MutexResolver implements WaitResolver {
    private record Release(long time, KernelThread thread, int woken) {}

    /** A mutex's lane, with the numbers of its links to a proven holder and to a likely one. */
    private record MutexLane(Lane lane, int sure, int unsure) {}

    private final HostThreads threads;
    private final FutexClassifier futexes;
    private final FutexCalls calls;
    private final Map<Futex, MutexLane> lanes = new IdentityHashMap<>();

    /** Adds an empty lane for each mutex, and a task that fills it to {@code fillTasks}. */
    MutexResolver(HostThreads threads, List<Runnable> fillTasks) {
        this.threads = threads;
        futexes = threads.futexes;
        calls = threads.kernel.futexCalls();
        for (Futex futex : futexes.all()) {
            if (futex.isLock() && futex.runtimeLock() == null) {
                Lane lane = threads.graph.addLane(threads.host, null);
                MutexLane mutex = new MutexLane(lane, link(futex, false), link(futex, true));
                lanes.put(futex, mutex);
                fillTasks.add(() -> fill(futex, mutex));
            }
        }
    }

    private int link(Futex lock, boolean uncertain) {
        Resource mutex = new Resource(Resource.Kind.LOCK, lock.resource());
        return threads.graph.number(new Link(Wait.LOCK, lock.resource(), uncertain, mutex));
    }

    @Override
    public boolean link(Sleep sleep) {
        MutexLane target = sleep.futexWait() < 0 ? null : lanes.get(futexes.of(sleep.futexWait()));
        if (target != null) {
            sleep.lane().addLink(sleep.start(), target.lane(), target.sure());
        }
        return target != null;
    }

    private void fill(Futex lock, MutexLane mutex) {
        long[] sleeps = IntStream.of(lock.waits())
                .filter(wait -> futexes.sleep(wait) >= 0)
                .mapToLong(calls::time)
                .toArray();
        List<Release> releases = releases(lock);
        int nextSleep = 0;
        long from = Long.MIN_VALUE;
        int woken = -1;
        for (int i = 0; i < releases.size(); i++) {
            long to = releases.get(i).time();
            while (nextSleep < sleeps.length && sleeps[nextSleep] < from) {
                nextSleep++;
            }
            long heldFrom = nextSleep < sleeps.length ? Math.min(to, sleeps[nextSleep]) : to;
            boolean recorded =
                    from >= threads.kernel.start() && !threads.kernel.losses().overlaps(from, to);
            List<Release> upcoming = releases.subList(i, Math.min(releases.size(), i + Thresholds.MAX_LATER_RELEASES));
            linkUntilRelease(mutex, upcoming, from, heldFrom, recorded ? woken : -1);
            from = to;
            woken = releases.get(i).woken();
        }
        mutex.lane().addUnknown(from, UnknownReason.LOCK_HOLDER);
    }

    /** A mutex's releases in order: its wake calls, and wake-ups whose call came before the first switch of its CPU. */
    private List<Release> releases(Futex lock) {
        List<Release> releases = new ArrayList<>();
        for (int wake : lock.wakes()) {
            releases.add(new Release(calls.time(wake), futexes.thread(wake), calls.woken(wake)));
        }
        for (int wait : lock.waits()) {
            KernelThread waiter = futexes.thread(wait);
            int sleep = futexes.sleep(wait);
            if (sleep >= 0 && waiter.activity(sleep) == Activity.WOKEN_FROM_CPU) {
                Lane waker = threads.waker(threads.lane(waiter.index()), sleep);
                if (waker != null) {
                    releases.add(new Release(waiter.states().end(sleep), waker.thread(), waiter.index()));
                }
            }
        }
        releases.sort(Comparator.comparingLong(Release::time));
        return releases;
    }

    /** Links the time from one release to the first of the {@code upcoming} ones. */
    private void linkUntilRelease(MutexLane mutex, List<Release> upcoming, long from, long heldFrom, int woken) {
        KernelThread releaser = upcoming.get(0).thread();
        long to = upcoming.get(0).time();
        link(mutex, from, woken, true);
        if (releaser.index() == woken) {
            return;
        }
        long awakeFrom = releaser.awakeSince(from, to);
        if (heldFrom == to) {
            // Nothing shows when the releaser took the lock, but it was not before it last woke.
            link(mutex, awakeFrom, releaser.index(), false);
            return;
        }
        int late = awakeFrom > heldFrom ? lateReleaser(upcoming, heldFrom) : -1;
        if (late >= 0) {
            link(mutex, heldFrom, late, false);
            link(mutex, awakeFrom, releaser.index(), false);
        } else {
            link(mutex, heldFrom, releaser.index(), true);
        }
    }

    /**
     * Finds a likelier holder when the next releaser slept while the lock was held: a later releaser that was awake
     * throughout; or -1. Unlocking and waking are two steps, so wakes can come out of order.
     */
    private static int lateReleaser(List<Release> upcoming, long heldFrom) {
        for (Release later : upcoming.subList(1, upcoming.size())) {
            KernelThread thread = later.thread();
            if (thread.activity(thread.states().entryAt(upcoming.get(0).time())) == Activity.RUNNABLE
                    && thread.awakeSince(heldFrom, later.time()) == heldFrom) {
                return thread.index();
            }
        }
        return -1;
    }

    private void link(MutexLane mutex, long from, int thread, boolean sure) {
        if (thread < 0) {
            mutex.lane().addUnknown(from, UnknownReason.LOCK_HOLDER);
        } else {
            mutex.lane().addLink(from, threads.lane(thread), sure ? mutex.sure() : mutex.unsure());
        }
    }
}
