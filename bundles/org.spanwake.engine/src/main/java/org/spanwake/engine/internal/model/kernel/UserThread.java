package org.spanwake.engine.internal.model.kernel;

import org.spanwake.engine.internal.store.IntervalSet;
import org.spanwake.engine.internal.store.Timeline;

/** What its runtime did with one virtual thread or goroutine. */
public final class UserThread {
    // The names of the threads that stand for what Go's runtime makes a goroutine do.
    public static final String COLLECTOR_ASSIST = "GC assist";
    public static final String WORLD_STOPPER = "stop the world";

    public final int index;
    public final long id;
    public final KernelThread firstCarrier;

    /** When events of its runtime were lost. */
    public final IntervalSet losses;

    /** The first value is the thread that keeps all others of its runtime from running, or -1. */
    public final Timeline pauses;

    /**
     * Each entry's tag is a {@link Transition}, and its first value the real thread that wrote the event. The second
     * is a mount's slot, or the thread that woke or started it. Where the writer only passed a timer or a release on,
     * the second is the entry of the writer's states that this ended, or -1.
     */
    public final Timeline transitions = new Timeline(Transition.LOST.ordinal(), -1, -1);

    public String name;

    public UserThread(int index, long id, String name, KernelThread firstCarrier, IntervalSet losses, Timeline pauses) {
        this.index = index;
        this.id = id;
        this.name = name;
        this.firstCarrier = firstCarrier;
        this.losses = losses;
        this.pauses = pauses;
    }

    /** The transition of an entry; {@link Transition#LOST} after the last. */
    public Transition transition(int entry) {
        return entry < transitions.size() ? Transition.ALL.get(transitions.tag(entry)) : Transition.LOST;
    }

    public Transition last() {
        return transition(transitions.last());
    }

    public long born() {
        return transition(1) == Transition.STARTED ? transitions.start(1) : Long.MIN_VALUE;
    }

    public long died() {
        return last() == Transition.ENDED ? transitions.lastStart() : Long.MAX_VALUE;
    }
}
