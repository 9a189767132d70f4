package org.spanwake.engine.internal.infer.waits;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.MemoryStall;
import org.spanwake.engine.internal.store.Timeline;

/** The resolvers for what the kernel or a runtime makes a thread wait for. */
final class SystemResolvers {

    private final SleepFactory sleeps;
    private final HostThreads threads;
    private final MergedGraph graph;

    SystemResolvers(SleepFactory sleeps) {
        this.sleeps = sleeps;
        this.threads = sleeps.threads();
        this.graph = threads.graph;
    }

    /** An event loop with no span waits for whatever comes next, which is no one request's concern. */
    boolean idleLoop(Sleep sleep) {
        boolean idle =
                !sleep.isOwned() && threads.isEventLoop(sleep.lane()) && threads.mayBeIdle(sleep.lane(), sleep.entry());
        if (idle) {
            sleep.lane().addUnknown(sleep.start(), UnknownReason.SHARED_THREAD);
        }
        return idle;
    }

    /** Another thread frees memory, or reads in the same page. */
    boolean memory(Sleep sleep) {
        Timeline stalls = sleep.lane().thread().memoryStalls();
        int stall = stalls == null ? -1 : stalls.valueAt(sleep.start());
        return stall >= 0
                && link(
                        sleep,
                        new Link(
                                Wait.IO,
                                "",
                                false,
                                new Resource(
                                        Resource.Kind.MEMORY,
                                        sleep.lane().thread().processName()),
                                MemoryStall.ALL.get(stall).description()));
    }

    boolean disk(Sleep sleep) {
        if (sleep.activity() != Activity.WOKEN_BY_DISK) {
            return false;
        }
        int request = sleep.lane().thread().states().first(sleep.entry());
        String device = request < 0 ? "" : threads.kernel.blockRequests().device(request);
        sleep.lane().add(sleep.start(), State.DISK, request, graph.number(new Link(Wait.IO, device)));
        return true;
    }

    boolean pause(Sleep sleep) {
        Lane waker = sleep.waker();
        return waker != null
                && HostThreads.pausesOthers(waker)
                && link(
                        sleep,
                        new Link(
                                Wait.PAUSE,
                                sleeps.resource(sleep),
                                new Resource(Resource.Kind.PAUSE, waker.thread().processName())));
    }

    boolean storage(Sleep sleep) {
        Lane waker = sleep.waker();
        return waker != null
                && HostThreads.isUninterruptible(sleep.lane().thread(), sleep.entry())
                && (!sleep.file().isEmpty()
                        || Thresholds.STORAGE_THREADS
                                .matcher(waker.thread().name())
                                .matches())
                && link(sleep, new Link(Wait.IO, sleep.file(), new Resource(Resource.Kind.STORAGE, "")));
    }

    /** For a sleep that no thread ended. */
    boolean timer(Sleep sleep) {
        if (sleep.activity() == Activity.WOKEN_BY_TIMER) {
            sleep.lane().add(sleep.start(), State.TIMER, 0, 0);
        } else {
            sleep.lane().addUnknown(sleep.start(), UnknownReason.DOUBTFUL_WAKER);
        }
        return true;
    }

    private boolean link(Sleep sleep, Link link) {
        Lane waker = sleep.waker();
        if (waker != null) {
            sleep.lane().addLink(sleep.start(), waker, graph.number(link));
        }
        return waker != null;
    }
}
