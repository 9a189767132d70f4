package org.spanwake.engine.internal.infer.throttling;

import java.util.function.Predicate;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.store.Timeline;

/**
 * A stretch in which a thread is runnable and no thread of its group has its CPU. Throttling makes one; so does a
 * neighbour. One object is filled anew for each.
 */
final class RunnableInterval {
    long from;
    long to;
    /** Whether the scheduler switched to the idle task although the thread was on its queue. */
    boolean passedOver;
    /** The end of the first stretch if the CPU idled in it, else {@code from}. */
    long idleUntil;
    // The last stretch in which the CPU idled; empty if there was none.
    long lastIdleFrom;
    long lastIdleTo;

    /** By CPU, where the last search ended. Other threads search the same timelines. */
    private final int[] near = new int[64];

    /** Visits the shutouts within an entry in which a thread is runnable. */
    void forEach(
            KernelHistory kernel, KernelThread thread, int entry, Predicate<KernelThread> inGroup, Runnable visitor) {
        Timeline states = thread.states();
        Timeline occupants = kernel.occupants(states.first(entry));
        long start = states.start(entry);
        long end = states.end(entry);
        int delay = states.second(entry);
        long queued = delay == Activity.NOT_QUEUED ? Long.MAX_VALUE : start + delay;
        begin(start);
        int slot = states.first(entry) & near.length - 1;
        near[slot] = occupants.entryAt(start, near[slot]);
        for (int i = near[slot]; i < occupants.size() && occupants.start(i) < end; i++) {
            int occupant = occupants.first(i);
            long until = Math.min(end, occupants.end(i));
            if (occupant == KernelHistory.NOT_KNOWN
                    || (occupant >= 0 && inGroup.test(kernel.threads().get(occupant)))) {
                flush(visitor);
                begin(until);
                continue;
            }
            if (occupant == KernelHistory.IDLE) {
                passedOver |= occupants.start(i) >= queued && occupants.first(i - 1) != KernelHistory.NOT_KNOWN;
                idleUntil = to == from ? until : idleUntil;
                lastIdleFrom = to;
                lastIdleTo = until;
            }
            to = until;
        }
        flush(visitor);
    }

    private void begin(long time) {
        from = time;
        to = time;
        idleUntil = time;
        lastIdleFrom = time;
        lastIdleTo = time;
        passedOver = false;
    }

    private void flush(Runnable visitor) {
        if (to > from) {
            visitor.run();
        }
    }

    long length() {
        return to - from;
    }

    boolean isAllIdle() {
        return idleUntil == to;
    }
}
