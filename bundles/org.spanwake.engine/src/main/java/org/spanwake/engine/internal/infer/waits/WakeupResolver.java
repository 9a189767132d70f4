package org.spanwake.engine.internal.infer.waits;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** Resolves the sleeps that another thread ended, and that no more particular resolver knows. */
final class WakeupResolver implements WaitResolver {
    private final HostThreads threads;
    private final MergedGraph graph;
    private final SleepFactory sleeps;
    private final ChildWorkFinder children;
    private final ThreadHandoffs hops;
    private final PlaceholderLanes fixed;
    private final int child;

    WakeupResolver(SleepFactory sleeps, ChildWorkFinder children, ThreadHandoffs hops, PlaceholderLanes fixed) {
        this.threads = sleeps.threads();
        this.graph = threads.graph;
        this.sleeps = sleeps;
        this.children = children;
        this.hops = hops;
        this.fixed = fixed;
        child = graph.number(new Link(Wait.CHILD, ""));
    }

    @Override
    public boolean link(Sleep sleep) {
        Lane waker = sleep.waker();
        if (waker == null) {
            return false;
        }
        long childStart = children.start(sleep.lane(), sleep.start(), waker, sleep.released());
        int theirs = waker.owners().valueAt(sleep.released());
        if (childStart != ChildWorkFinder.NONE && !threads.attaches(waker)) {
            linkChild(sleep, waker, childStart);
        } else if (childStart != ChildWorkFinder.NONE
                || hops.hasOwnCall(sleep.lane(), sleep.owner(), sleep.start(), sleep.released())) {
            hops.addWait(sleep, waker, sleeps.resource(sleep));
        } else if (!sleep.isOwned()) {
            linkPlainly(
                    sleep,
                    waker,
                    theirs == Spans.NONE
                            ? Resource.NONE
                            : new Resource(Resource.Kind.THREAD, waker.thread().name()));
        } else if (threads.isOtherRequest(theirs, sleep.owner())) {
            linkOtherRequest(sleep, waker);
        } else if (theirs != Spans.NONE
                || HostThreads.isKernelThread(waker)
                || HostThreads.isUninterruptible(sleep.lane().thread(), sleep.entry())) {
            linkPlainly(sleep, waker, Resource.NONE);
        } else if (sleep.futexWait() < 0 && threads.isOtherProcess(waker, sleep.lane())) {
            linkPlainly(
                    sleep,
                    waker,
                    new Resource(Resource.Kind.DEPENDENCY, waker.thread().processName()));
        } else {
            hops.addWait(sleep, waker, sleeps.resource(sleep));
        }
        return true;
    }

    private void linkPlainly(Sleep sleep, Lane waker, Resource resource) {
        sleep.lane()
                .addLink(sleep.start(), waker, graph.number(new Link(Wait.OTHER, sleeps.resource(sleep), resource)));
    }

    private void linkChild(Sleep sleep, Lane waker, long childStart) {
        if (childStart > sleep.start()) {
            boolean busy = threads.firstDispatch(waker, Math.min(sleep.start(), lastWoken(sleep)), childStart) < 0
                    || threads.hasOtherRequest(waker, sleep.owner(), sleep.start(), childStart);
            sleep.lane().addLink(sleep.start(), waker, graph.number(queue(waker, busy, false)));
        }
        if (childStart < sleep.end()) {
            sleep.lane().addLink(Math.max(sleep.start(), childStart), waker, child);
        }
    }

    /** When the sleeper took up the span for which it waits. */
    private static long lastWoken(Sleep sleep) {
        Timeline owners = sleep.lane().owners();
        return owners.start(owners.entryAt(sleep.start()));
    }

    /** A worker that was woken for a task makes it wait only for a CPU. */
    static Link queue(Lane worker, boolean busy, boolean uncertain) {
        String name = worker.thread().name();
        return new Link(Wait.QUEUE, name, uncertain, busy ? new Resource(Resource.Kind.WORKER, name) : Resource.NONE);
    }

    /** Another request had something that this one needed, but not before that request was on its thread. */
    private void linkOtherRequest(Sleep sleep, Lane waker) {
        String resource = sleeps.resource(sleep);
        int link = graph.number(new Link(Wait.OTHER, resource, new Resource(Resource.Kind.LOCK, resource)));
        long takenUp = threads.takenUp(waker.owners(), waker.owners().entryAt(sleep.released()));
        if (takenUp > sleep.start()) {
            sleep.lane().addLink(sleep.start(), fixed.unheld(), link);
        }
        if (takenUp < sleep.end()) {
            sleep.lane().addLink(Math.max(sleep.start(), takenUp), waker, link);
        }
    }
}
