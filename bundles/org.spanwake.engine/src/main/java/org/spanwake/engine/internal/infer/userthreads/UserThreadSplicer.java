package org.spanwake.engine.internal.infer.userthreads;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.FutexCalls;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.kernel.SocketReads;
import org.spanwake.engine.internal.model.kernel.Timers;
import org.spanwake.engine.internal.model.kernel.Transition;
import org.spanwake.engine.internal.model.kernel.UserThread;
import org.spanwake.engine.internal.model.kernel.UserThreadLog;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Makes each user-level thread a thread of the kernel's history, as if the kernel had scheduled it. All later inference
 * then works on virtual threads and goroutines unchanged.
 *
 * <pre>
 * carrier       ==CARRYING==|..idle..|=CARRYING another=|==CARRYING==
 * user thread   its states  | asleep     | AWAITS_CARRIER | its states
 *                       unmount        ready            mount
 * </pre>
 */
public final class UserThreadSplicer {
    private final KernelHistory kernel;
    private final UserThreadLog log;
    private final FutexCalls futexCalls;
    private final SocketReads reads;
    private final PolledPackets polled;
    // A service may start a goroutine for each request, so their timelines share columns.
    private final LongColumn allStates = new LongColumn();
    private final LongColumn allCalls = new LongColumn();

    private UserThreadSplicer(KernelHistory kernel, UserThreadLog log) {
        this.kernel = kernel;
        this.log = log;
        futexCalls = kernel.futexCalls().byActor(log);
        reads = kernel.evidence().socketReads().byActor(log);
        polled = new PolledPackets(kernel, log, reads);
    }

    /** Returns a new history, and leaves the given one as it is. Its flows must be known from end to end. */
    public static KernelHistory splice(KernelHistory kernel, UserThreadLog log) {
        UserThreadSplicer splicer = new UserThreadSplicer(kernel, log);
        List<KernelThread> threads = new ArrayList<>(kernel.threads());
        threads.replaceAll(splicer::withoutMounts);
        log.threads().forEach(thread -> threads.add(splicer.build(thread)));
        Timers timers = kernel.evidence().timers();
        return kernel.with(
                threads,
                new KernelHistory.Evidence(splicer.futexCalls, kernel.packets(), splicer.reads, timers, log.slots()));
    }

    /** A real thread, without the states and calls that belong to the threads that it carried. */
    private KernelThread withoutMounts(KernelThread thread) {
        Timeline mounts = log.mounts().get(thread.index());
        if (mounts == null) {
            return thread;
        }
        Timeline states = new Timeline(0, 0);
        Timeline calls = new Timeline(KernelThread.NO_CALL, -1);
        for (int entry = 0; entry < mounts.size(); entry++) {
            long from = mounts.start(entry);
            if (mounts.first(entry) >= 0) {
                states.put(from, Activity.CARRYING.ordinal(), mounts.first(entry), mounts.second(entry));
                calls.put(from, KernelThread.NO_CALL, -1);
            } else {
                states.copy(thread.states(), from, mounts.end(entry));
                calls.copy(thread.calls(), from, mounts.end(entry));
            }
        }
        return new KernelThread(
                thread.index(),
                thread.tid(),
                thread.name(),
                thread.process(),
                thread.namespace(),
                thread.born(),
                thread.died(),
                states,
                calls,
                thread.memoryStalls(),
                0,
                thread.index());
    }

    private KernelThread build(UserThread thread) {
        Timeline transitions = thread.transitions;
        Timeline states = thread.transition(1) == Transition.STARTED
                ? new Timeline(allStates, Activity.UNBORN.ordinal(), transitions.second(1), 0)
                : new Timeline(allStates, Activity.UNKNOWN.ordinal(), UnknownReason.BEFORE_TRACE.ordinal(), 0);
        Timeline calls = new Timeline(allCalls, 0, KernelThread.NO_CALL, -1);
        Timeline stalls = null;
        UnmountedStates unmounted = new UnmountedStates(kernel, log, thread, states, polled);
        for (int entry = 1; entry < transitions.size(); entry++) {
            long from = transitions.start(entry);
            long to = transitions.end(entry);
            if (thread.transition(entry) == Transition.MOUNTED) {
                KernelThread carrier = kernel.threads().get(transitions.first(entry));
                states.copy(carrier.states(), from, to);
                calls.copy(carrier.calls(), from, to);
                stalls = copyStalls(stalls, carrier.memoryStalls(), from, to);
            } else if (unmounted.add(entry)) {
                boolean forLock = thread.transition(entry) == Transition.BLOCKED_ON_LOCK
                        || thread.transition(entry + 1) == Transition.RELEASED;
                calls.put(from, KernelHistory.FUTEX, futexCalls.addUnmounted(from, thread.index, forLock));
            } else if (!thread.transition(entry).makesReady() || thread.transition(entry) == Transition.YIELDED) {
                calls.change(from, 0, KernelThread.NO_CALL, -1);
            }
        }
        KernelThread carrier = thread.firstCarrier;
        return new KernelThread(
                thread.index,
                KernelThread.NO_TID,
                thread.name,
                carrier.process(),
                carrier.namespace(),
                thread.born(),
                thread.died(),
                states,
                calls,
                stalls,
                thread.id,
                carrier.index());
    }

    /** Adds a carrier's memory stalls between two times to a thread's own, which are null until it has had one. */
    private static @Nullable Timeline copyStalls(
            @Nullable Timeline own, @Nullable Timeline carried, long from, long to) {
        if (carried == null || carried.end(carried.entryAt(from)) >= to) {
            return own;
        }
        Timeline stalls = own == null ? new Timeline(-1, 0) : own;
        stalls.copy(carried, from, to);
        stalls.put(to, -1);
        return stalls;
    }
}
