package org.spanwake.engine.internal.infer.throttling;

import java.util.function.IntPredicate;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.store.Timeline;

/**
 * An interval in which a thread is runnable while no thread of its group has its CPU. The cause is throttling, or
 * preemption by another process.
 *
 * <p>This is a cursor: {@link #forEach} sets the fields for each interval in turn.
 */
final class RunnableInterval {
    long from;
    long to;
    /** Whether the scheduler switched to the idle task although the thread was on its queue. */
    boolean passedOver;
    /** When the CPU first stopped idling, if the interval began with it idle; otherwise {@code from}. */
    long idleUntil;
    // The last part of the interval in which the CPU idled; empty if there was none.
    long lastIdleFrom;
    long lastIdleTo;

    /** How much of the interval the group's threads spent on their way to being throttled. */
    private long briefRuns;

    /** Runs the visitor for each interval within one runnable entry of a thread's states. */
    void forEach(KernelHistory kernel, KernelThread thread, int entry, IntPredicate inGroup, Runnable visitor) {
        Timeline states = thread.states();
        Timeline occupants = kernel.occupants(states.first(entry));
        long start = states.start(entry);
        long end = states.end(entry);
        int delay = states.second(entry);
        long queued = delay == Activity.NOT_QUEUED ? Long.MAX_VALUE : start + delay;
        begin(start);
        for (int i = occupants.entryAt(start); i < occupants.size() && occupants.start(i) < end; i++) {
            int occupant = occupants.first(i);
            long until = Math.min(end, occupants.end(i));
            boolean sibling = occupant >= 0 && inGroup.test(occupant);
            if (sibling && mayBeThrottledRun(occupants, i)) {
                briefRuns += until - to;
            } else if (sibling || occupant == KernelHistory.NOT_KNOWN) {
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

    /**
     * Whether a sibling may have run although its group was throttled. From Linux 6.18 the scheduler still picks such a
     * thread, and stops it only on its way back to user space. Those runs are a small part of a throttled interval.
     */
    private boolean mayBeThrottledRun(Timeline occupants, int entry) {
        long run = occupants.end(entry) - occupants.start(entry);
        return entry < occupants.last()
                && run < Thresholds.MAX_THROTTLED_RUN
                && 2 * briefRuns + run <= length()
                && occupants.second(entry + 1) == 1;
    }

    private void begin(long time) {
        briefRuns = 0;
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
