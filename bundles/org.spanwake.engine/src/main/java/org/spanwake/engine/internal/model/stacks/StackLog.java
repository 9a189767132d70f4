package org.spanwake.engine.internal.model.stacks;

import java.util.List;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.store.Interner;

/**
 * Takes the stacks that sources recorded on one host, in any order. A thread is its index among the host's threads, a
 * stack is a number of the recording's {@link StackTable}, and times are on the clock of the analysis. Not thread-safe.
 */
public final class StackLog {
    /** The label of a sample of a thread that was running, or that the sampler had just stopped. */
    public static final int RUNNING_SAMPLE = -1;

    /** The label of a sample of a thread that may have been asleep. Higher labels are waits: see {@link #awaited}. */
    public static final int ANY_SAMPLE = -2;

    private final Intervals.Unsorted stacks = new Intervals.Unsorted();
    private final Intervals.Unsorted pauses = new Intervals.Unsorted();
    private final Interner<Awaited> awaited = new Interner<>();
    private final Interner<String> pauseNames = new Interner<>();

    /** A running thread had a stack at some moment between two times, which are equal if the clock is exact. */
    public void sampledRunning(int thread, long earliest, long latest, int stack) {
        stacks.add(thread, earliest, latest, stack, RUNNING_SAMPLE);
    }

    /** The same for a thread that may have been running or asleep, such as one in native code. */
    public void sampled(int thread, long earliest, long latest, int stack) {
        stacks.add(thread, earliest, latest, stack, ANY_SAMPLE);
    }

    /** A thread was surely in one wait, with one stack, from {@code start} to {@code end}. */
    public void waited(int thread, long start, long end, int stack, Awaited what) {
        if (start < end) {
            stacks.add(thread, start, end, stack, awaited.id(what));
        }
    }

    /**
     * A runtime surely paused the threads of a process between two times. The pauses of a process must not overlap.
     *
     * @param name the collector and the cause, such as "G1New (G1 Evacuation Pause)"
     */
    public void paused(KernelProcess process, long start, long end, String name) {
        if (start < end) {
            pauses.add(process.index(), start, end, StackTable.EMPTY, pauseNames.id(name));
        }
    }

    /** The samples and waits, by thread. */
    public Intervals stacks() {
        return stacks.sorted();
    }

    /** The pauses, by the index of their process. */
    public Intervals pauses() {
        return pauses.sorted();
    }

    /** What the labels of waits stand for. */
    public List<Awaited> awaited() {
        return awaited.values();
    }

    /** What the labels of pauses stand for. */
    public List<String> pauseNames() {
        return pauseNames.values();
    }
}
