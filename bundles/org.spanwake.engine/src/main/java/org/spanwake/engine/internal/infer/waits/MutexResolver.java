package org.spanwake.engine.internal.infer.waits;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.FutexCalls;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Builds the lane of a mutex: for each stretch between two releases, the thread that its waiters depend on.
 *
 * <p>A release wakes one waiter, and the rest depend on that one while it gets a CPU and takes the lock. But a running
 * thread may take the lock first, which the kernel does not see. The sign of it is that someone goes to sleep on the
 * lock again: from then on it is held, by the thread that releases it next.
 */
final class MutexResolver implements WaitResolver {

    private final MergedGraph graph;
    private final Host host;
    private final FutexClassifier futexes;
    private final FutexCalls calls;
    private final Map<Futex, Built> built = new IdentityHashMap<>();

    private record Release(long time, KernelThread thread, int woken) {}

    private record Built(Lane lane, int sure, int unsure) {}

    MutexResolver(MergedGraph graph, Host host, FutexClassifier futexes) {
        this.graph = graph;
        this.host = host;
        this.futexes = futexes;
        this.calls = host.kernel().futexCalls();
        for (Futex futex : futexes.all()) {
            if (futex.isLock()) {
                built.put(futex, new Built(graph.addLane(host, null), link(futex, false), link(futex, true)));
            }
        }
    }

    /** Each fills the lane of one lock. */
    List<Runnable> tasks() {
        return built.entrySet().stream()
                .<Runnable>map(lock -> () -> build(lock.getKey(), lock.getValue()))
                .toList();
    }

    private int link(Futex lock, boolean uncertain) {
        return graph.number(
                new Link(Wait.LOCK, lock.resource(), uncertain, new Resource(Resource.Kind.LOCK, lock.resource())));
    }

    @Override
    public boolean link(Sleep sleep) {
        Built target = sleep.futexWait() < 0 ? null : built.get(futexes.of(sleep.futexWait()));
        if (target != null) {
            sleep.lane().addLink(sleep.start(), target.lane(), target.sure());
        }
        return target != null;
    }

    private void build(Futex lock, Built result) {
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
            boolean seen =
                    from >= host.kernel().start() && !host.kernel().losses().overlaps(from, to);
            addStretch(
                    result,
                    releases.subList(i, Math.min(releases.size(), i + Thresholds.LATER_RELEASES)),
                    from,
                    heldFrom,
                    seen ? woken : -1);
            from = to;
            woken = releases.get(i).woken();
        }
        result.lane().addUnknown(from, UnknownReason.LOCK_HOLDER);
    }

    /** The wake calls, and the wake-ups whose call fell before the first switch of its CPU. */
    private List<Release> releases(Futex lock) {
        List<Release> releases = new ArrayList<>();
        for (int wake : lock.wakes()) {
            releases.add(new Release(calls.time(wake), futexes.thread(wake), calls.woken(wake)));
        }
        for (int wait : lock.waits()) {
            KernelThread waiter = futexes.thread(wait);
            int sleep = futexes.sleep(wait);
            int waker = sleep >= 0 && waiter.activity(sleep) == Activity.WOKEN_FROM_CPU
                    ? FutexClassifier.waker(host.kernel(), waiter, sleep)
                    : -1;
            if (waker >= 0) {
                releases.add(new Release(
                        waiter.states().end(sleep), host.kernel().threads().get(waker), waiter.index()));
            }
        }
        releases.sort(Comparator.comparingLong(Release::time));
        return releases;
    }

    /** The stretch ends with the first of the {@code upcoming} releases. */
    private void addStretch(Built result, List<Release> upcoming, long from, long heldFrom, int woken) {
        KernelThread releaser = upcoming.get(0).thread();
        long to = upcoming.get(0).time();
        link(result, from, woken, true);
        if (releaser.index() == woken) {
            return;
        }
        long awakeFrom = awakeSince(releaser, from, to);
        if (heldFrom == to) {
            // Nothing shows when the releaser took the lock, but it was not before it last woke.
            link(result, awakeFrom, releaser.index(), false);
            return;
        }
        int late = awakeFrom > heldFrom ? lateReleaser(upcoming, heldFrom) : -1;
        if (late >= 0) {
            link(result, heldFrom, late, false);
            link(result, awakeFrom, releaser.index(), false);
        } else {
            link(result, heldFrom, releaser.index(), true);
        }
    }

    /**
     * Unlocking and waking are two steps, so wakes can come out of order. If the next releaser was asleep while the
     * lock was held, a later one that was awake throughout is the likelier holder.
     */
    private static int lateReleaser(List<Release> upcoming, long heldFrom) {
        for (Release later : upcoming.subList(1, upcoming.size())) {
            KernelThread thread = later.thread();
            if (thread.activity(thread.states().entryAt(upcoming.get(0).time())) == Activity.RUNNABLE
                    && awakeSince(thread, heldFrom, later.time()) == heldFrom) {
                return thread.index();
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
            result.lane().addUnknown(from, UnknownReason.LOCK_HOLDER);
        } else {
            result.lane().addLink(from, graph.lane(host, thread), sure ? result.sure() : result.unsure());
        }
    }
}
