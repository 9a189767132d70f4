package org.spanwake.engine.internal.infer.waits;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.kernel.MemoryStall;
import org.spanwake.engine.internal.store.Timeline;

/** Resolves the waits that the kernel or a runtime imposes. Each method is one {@link WaitResolver}. */
final class SystemResolvers {
    private SystemResolvers() {}

    /** An idle event loop waits for whatever comes next, so its sleep belongs to no single request. */
    static boolean idleLoop(Sleep sleep) {
        HostThreads threads = sleep.threads();
        boolean idle =
                !sleep.isOwned() && threads.isEventLoop(sleep.lane()) && threads.mayBeIdle(sleep.lane(), sleep.entry());
        if (idle) {
            sleep.lane().addUnknown(sleep.start(), UnknownReason.SHARED_THREAD);
        }
        return idle;
    }

    /** A memory stall, in which another thread frees memory or reads in the same page. */
    static boolean memory(Sleep sleep) {
        KernelThread thread = sleep.lane().thread();
        Timeline stalls = thread.memoryStalls();
        int stall = stalls == null ? -1 : stalls.valueAt(sleep.start());
        Lane waker = sleep.waker();
        if (stall < 0 || waker == null) {
            return false;
        }
        Resource memory = new Resource(Resource.Kind.MEMORY, thread.processName());
        String description = MemoryStall.ALL.get(stall).description();
        sleep.linkTo(waker, new Link(Wait.IO, "", false, memory, description));
        return true;
    }

    static boolean disk(Sleep sleep) {
        if (sleep.activity() != Activity.WOKEN_BY_DISK) {
            return false;
        }
        addDiskWait(sleep, sleep.start(), sleep.lane().thread().states().first(sleep.entry()));
        return true;
    }

    /** Marks a sleep, from a time on, as a wait for a block request. That is -1 if it is not known. */
    static void addDiskWait(Sleep sleep, long from, int request) {
        HostThreads threads = sleep.threads();
        String device = request < 0 ? "" : threads.kernel.blockRequests().device(request);
        sleep.lane().add(from, State.DISK, request, threads.graph.number(new Link(Wait.IO, device)));
    }

    /** The last resolver, which accepts every sleep: no thread ended it, so it is a timer's or unknown. */
    static boolean timer(Sleep sleep) {
        if (sleep.activity() == Activity.WOKEN_BY_TIMER) {
            sleep.lane().add(sleep.start(), State.TIMER, 0, 0);
        } else {
            sleep.lane().addUnknown(sleep.start(), UnknownReason.DOUBTFUL_WAKER);
        }
        return true;
    }
}
