package org.spanwake.engine.internal.infer.waits;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** Resolves the sleeps that another thread ended and that no more specific resolver recognised. */
final class WakeupResolver implements WaitResolver {
    private final HostThreads threads;
    private final ThreadHandoffs handoffs;

    WakeupResolver(ThreadHandoffs handoffs) {
        this.threads = handoffs.threads;
        this.handoffs = handoffs;
    }

    @Override
    public boolean link(Sleep sleep) {
        Lane waker = sleep.waker();
        if (waker == null) {
            return false;
        }
        long childStart = threads.childWorkStart(sleep.lane(), sleep.start(), waker, sleep.released());
        int wakerSpan = waker.ownerAt(sleep.released());
        if (childStart != HostThreads.NO_CHILD_WORK && !threads.attaches(waker)) {
            linkChild(sleep, waker, childStart);
        } else if (takesTask(sleep, waker)) {
            sleep.linkTo(waker, queue(waker, true, false));
        } else if (childStart != HostThreads.NO_CHILD_WORK
                || handoffs.hasOwnCall(sleep.lane(), sleep.owner(), sleep.start(), sleep.released())) {
            handoffs.addWait(sleep, waker);
        } else if (!sleep.isOwned()) {
            linkPlainly(sleep, waker, wakerSpan == Spans.NONE ? Resource.NONE : Resource.ofThread(waker));
        } else if (threads.isOtherRequest(wakerSpan, sleep.owner())) {
            linkOtherRequest(sleep, waker);
        } else if (wakerSpan != Spans.NONE
                || HostThreads.isKernelThread(waker)
                || HostThreads.isUninterruptible(sleep.lane().thread(), sleep.entry())) {
            linkPlainly(sleep, waker, Resource.NONE);
        } else if (sleep.futexWait() < 0 && HostThreads.isOtherProcess(waker, sleep.lane())) {
            linkPlainly(sleep, waker, Resource.ofDependency(waker));
        } else {
            handoffs.addWait(sleep, waker);
        }
        return true;
    }

    /**
     * Whether a goroutine ended a sleep by coming for the sleeper's task, as when it receives from a channel that the
     * sleeper is sending on. Its next span is then a child of the sleeper's. Calls that ended meanwhile were not
     * awaited.
     */
    private boolean takesTask(Sleep sleep, Lane waker) {
        if (!sleep.isOwned() || !waker.thread().isUserLevel() || threads.attaches(waker)) {
            return false;
        }
        Timeline owners = waker.owners();
        int entry = owners.entryAt(sleep.released());
        return owners.first(entry) == Spans.NONE
                && entry < owners.last()
                && owners.first(entry + 1) != Spans.NONE
                && threads.graph.tree().isBelow(owners.first(entry + 1), sleep.owner());
    }

    private void linkPlainly(Sleep sleep, Lane waker, Resource resource) {
        sleep.linkTo(waker, new Link(Wait.OTHER, sleep.resource(), resource));
    }

    private void linkChild(Sleep sleep, Lane waker, long childStart) {
        if (childStart > sleep.start()) {
            boolean busy = threads.firstDispatch(waker, Math.min(sleep.start(), spanTakenUp(sleep)), childStart) < 0
                    || threads.hasOtherRequest(waker, sleep.owner(), sleep.start(), childStart);
            sleep.linkTo(waker, queue(waker, busy, false));
        }
        if (childStart < sleep.end()) {
            sleep.lane().addLink(Math.max(sleep.start(), childStart), waker, handoffs.childLink);
        }
    }

    /** When the sleeper took up the span for which it waits. */
    private static long spanTakenUp(Sleep sleep) {
        Timeline owners = sleep.lane().owners();
        return owners.start(owners.entryAt(sleep.start()));
    }

    /** The link for a queued task. Unless the worker was busy, the task waits only for the worker to get a CPU. */
    static Link queue(Lane worker, boolean busy, boolean uncertain) {
        String name = worker.thread().name();
        return busy
                ? new Link(Wait.QUEUE, name, uncertain, new Resource(Resource.Kind.WORKER, name), worker.role())
                : new Link(Wait.QUEUE, name, uncertain, Resource.NONE);
    }

    /** Links to another request that held something this one needed, from when that request was on its thread. */
    private void linkOtherRequest(Sleep sleep, Lane waker) {
        String resource = sleep.resource();
        Link link = new Link(Wait.OTHER, resource, new Resource(Resource.Kind.LOCK, resource));
        long requestStart = threads.requestStart(waker.owners(), waker.owners().entryAt(sleep.released()));
        if (requestStart > sleep.start()) {
            sleep.linkTo(handoffs.context.placeholders().unknownHolder, link);
        }
        sleep.linkFrom(requestStart, waker, link);
    }
}
