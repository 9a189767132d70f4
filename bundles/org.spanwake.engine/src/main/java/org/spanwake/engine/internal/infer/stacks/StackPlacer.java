package org.spanwake.engine.internal.infer.stacks;

import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.stacks.HostStacks;
import org.spanwake.engine.internal.model.stacks.Intervals;
import org.spanwake.engine.internal.model.stacks.StackLog;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Decides which time each of a thread's recorded stacks speaks for.
 *
 * <p>A wait speaks for its own time, and for the whole of each sleep that it touches, since a sleeping thread's stack
 * cannot change. A sample speaks for the running time that is nearer to it than to another sample, so a method's time
 * is the kernel's, however unevenly the samples came. It never speaks beyond a change of the thread's span or a wait.
 */
public final class StackPlacer {
    /**
     * How much running time a sample speaks for at most, on each side. Samplers aim at 10 or 20 ms, and JDK 17's
     * misses most of its turns in some code. Where they were silent for longer, the code is not known.
     */
    private static final long REACH = 100_000_000;

    /**
     * A sample speaks across a shorter sleep that a thread ended and that no wait is recorded for. Those are the
     * runtime's own: the sampler stopping the thread, a safepoint, or a lock of the allocator.
     */
    private static final long BRIEF_SLEEP = 10_000_000;

    private final Intervals recorded;
    private final Intervals placed;
    private final KernelThread thread;
    private final Timeline states;
    private final Timeline owners;

    /** The end of the thread's last placed row. */
    private long placedUntil = Long.MIN_VALUE;

    private StackPlacer(Intervals recorded, Intervals placed, KernelThread thread, Timeline owners) {
        this.recorded = recorded;
        this.placed = placed;
        this.thread = thread;
        this.states = thread.states();
        this.owners = owners;
    }

    public static HostStacks place(StackLog log, Host host) {
        Intervals recorded = log.stacks();
        Intervals placed = new Intervals(null);
        for (int thread = 0; thread < recorded.groupCount(); thread++) {
            new StackPlacer(
                            recorded,
                            placed,
                            host.kernel().threads().get(thread),
                            host.owners().of(thread))
                    .place(recorded.firstRow(thread), recorded.firstRow(thread + 1));
        }
        return new HostStacks(placed, log.awaited(), log.pauses(), log.pauseNames());
    }

    private void place(int first, int last) {
        for (int row = first; row < last; row++) {
            if (holdsStill(row)) {
                add(row, stillFrom(row), stillUntil(row));
            } else if (isUsable(row)) {
                int next = row + 1;
                // Two files may hold the same sample.
                while (next < last
                        && !holdsStill(next)
                        && (recorded.start(next) <= recorded.end(row) || !isUsable(next))) {
                    next++;
                }
                add(row, reach(row, -1, placedUntil, REACH), sampleEnd(row, next < last ? next : Intervals.NO_ROW));
                row = next - 1;
            }
        }
    }

    private void add(int row, long from, long to) {
        long start = Math.max(from, placedUntil);
        if (start < to) {
            placed.add(thread.index(), start, to, recorded.stack(row), recorded.label(row));
            placedUntil = to;
        }
    }

    /** Whether a row is a wait, or a sample that was surely taken during one sleep. */
    private boolean holdsStill(int row) {
        int entry = states.entryAt(recorded.start(row));
        return recorded.label(row) >= 0
                || (recorded.label(row) == StackLog.ANY_SAMPLE
                        && thread.activity(entry).isSleep()
                        && recorded.end(row) < states.end(entry));
    }

    private long stillFrom(int row) {
        int entry = states.entryAt(recorded.start(row));
        return thread.activity(entry).isSleep() ? states.start(entry) : recorded.start(row);
    }

    /** The end of a row, or of the sleep that it ends in. A woken thread stays in its code until it has a CPU. */
    private long stillUntil(int row) {
        int entry = states.entryAt(Math.max(recorded.start(row), recorded.end(row) - 1));
        long end = recorded.end(row);
        while (entry < states.last()
                && (thread.activity(entry) == Activity.RUNNABLE
                        || thread.activity(entry) == Activity.AWAITS_CARRIER
                        || (thread.activity(entry).isSleep() && end == recorded.end(row)))) {
            end = states.end(entry++);
        }
        return end;
    }

    /** Whether a sample belongs to one span and one stretch of running, wherever in its uncertainty it was taken. */
    private boolean isUsable(int row) {
        long earliest = recorded.start(row);
        long latest = recorded.end(row);
        if (earliest < placedUntil || owners.end(owners.entryAt(earliest)) <= latest) {
            return false;
        }
        for (int entry = states.entryAt(earliest); entry < states.size() && states.start(entry) <= latest; entry++) {
            boolean stoppedBySampler = recorded.label(row) == StackLog.RUNNING_SAMPLE
                    && thread.activity(entry) == Activity.WOKEN_BY_THREAD
                    && states.start(entry) <= earliest
                    && latest < states.end(entry);
            if (isBarrier(entry) && !stoppedBySampler) {
                return false;
            }
        }
        return true;
    }

    private boolean isBarrier(int entry) {
        Activity activity = thread.activity(entry);
        if (activity == Activity.WOKEN_BY_THREAD) {
            return states.end(entry) - states.start(entry) >= BRIEF_SLEEP;
        }
        return !activity.isAwake() || activity == Activity.CARRYING;
    }

    /** Where a sample stops speaking: before the next wait, or halfway to the next sample in running time. */
    private long sampleEnd(int row, int next) {
        if (next == Intervals.NO_ROW || holdsStill(next)) {
            return reach(row, 1, next == Intervals.NO_ROW ? Long.MAX_VALUE : stillFrom(next), REACH);
        }
        long limit = time(next);
        boolean meet = reach(row, 1, limit, 2 * REACH) == limit;
        return reach(row, 1, limit, meet ? thread.nanosOnCpu(time(row), limit) / 2 : REACH);
    }

    private long time(int row) {
        return recorded.start(row) + (recorded.end(row) - recorded.start(row)) / 2;
    }

    /**
     * Goes from a sample in a direction, -1 or 1, until some running time is spent, or a limit, a barrier or another
     * span is reached.
     */
    private long reach(int row, int direction, long limit, long budget) {
        long time = time(row);
        int owner = owners.entryAt(time);
        long bound = direction > 0 ? Math.min(limit, owners.end(owner)) : Math.max(limit, owners.start(owner));
        int first = states.entryAt(time);
        long left = budget;
        for (int entry = first; time != bound && (entry == first || !isBarrier(entry)); entry += direction) {
            long edge = direction > 0 ? Math.min(bound, states.end(entry)) : Math.max(bound, states.start(entry));
            if (thread.activity(entry).isOnCpu()) {
                if (direction > 0 ? time + left < edge : time - left > edge) {
                    return time + direction * left;
                }
                left -= Math.abs(edge - time);
            }
            time = edge;
        }
        return time;
    }
}
