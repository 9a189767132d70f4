package org.spanwake.engine.internal.infer.waits;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.store.Timeline;

/** Resolves the uninterruptible waits for a file system's own work or locks. */
final class StorageResolver implements WaitResolver {
    private final HostThreads threads;
    private final Lane sharedThread;

    StorageResolver(HostContext context) {
        threads = context.threads();
        sharedThread = context.placeholders().sharedThread;
    }

    @Override
    public boolean link(Sleep sleep) {
        Lane waker = sleep.waker();
        if (waker == null || !HostThreads.isUninterruptible(sleep.lane().thread(), sleep.entry())) {
            return false;
        }
        if (sleep.file().isEmpty()
                && !Thresholds.STORAGE_THREADS.matcher(waker.thread().name()).matches()) {
            return false;
        }
        follow(sleep, waker, sleep.end(), Thresholds.MAX_RELAYS);
        return true;
    }

    /**
     * Links a sleep, up to a time, to the thread that ended it. The kernel's workers serve everyone, so one is followed
     * only from when it last left its idle state. XFS and dm-crypt hand them the completions of block requests.
     */
    private void follow(Sleep sleep, Lane waker, long until, int relaysLeft) {
        Link link = new Link(Wait.IO, sleep.file(), new Resource(Resource.Kind.STORAGE, ""));
        int idle = isWorker(waker) ? lastIdle(waker.thread(), sleep.start(), until) : -1;
        if (idle < 0) {
            sleep.linkTo(waker, link);
            return;
        }
        Timeline states = waker.thread().states();
        Lane previous = threads.waker(waker, idle);
        if (previous != null && isWorker(previous) && relaysLeft > 0) {
            follow(sleep, previous, states.end(idle), relaysLeft - 1);
        } else if (waker.thread().activity(idle) == Activity.WOKEN_BY_DISK) {
            int request = states.first(idle);
            long issued =
                    request < 0 ? sleep.start() : threads.kernel.blockRequests().begun(request);
            sleep.linkTo(sharedThread, link);
            SystemResolvers.addDiskWait(sleep, Math.max(sleep.start(), issued), request);
        } else {
            sleep.linkTo(sharedThread, link);
        }
        sleep.linkFrom(states.end(idle), waker, link);
    }

    private static boolean isWorker(Lane lane) {
        return lane.thread().name().startsWith("kworker/");
    }

    /** The last of a worker's waits for work that ended between two times, or -1. */
    private static int lastIdle(KernelThread worker, long from, long to) {
        Timeline states = worker.states();
        int last = states.entryAt(to - 1, 0);
        for (int entry = last;
                entry >= Math.max(0, last - Thresholds.MAX_WORKER_STATES) && states.end(entry) > from;
                entry--) {
            if (states.end(entry) <= to && worker.activity(entry).isSleep() && states.second(entry) == 0) {
                return entry;
            }
        }
        return -1;
    }
}
