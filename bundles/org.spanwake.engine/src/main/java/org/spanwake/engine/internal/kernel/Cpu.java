package org.spanwake.engine.internal.kernel;

import java.io.Serializable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.column.Timeline;

/** One CPU: who had it, and the interrupts that it is in as far as the pass has read. */
public final class Cpu implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final int IDLE = -1;
    public static final int NOT_KNOWN = -2;
    private static final int MAX_NESTING = 8;

    /** What a CPU can be executing. */
    enum Context {
        THREAD,
        IRQ,
        SOFTIRQ,
        HRTIMER,
        VECTOR
    }

    /** A level of nesting, with what has happened in it that could be the reason for a wake-up. */
    static final class Frame {
        Context context = Context.THREAD;
        int name;
        /** What a wake-up from here means when nothing more is known, or {@link Activity#UNKNOWN}. */
        Activity meaning = Activity.UNKNOWN;

        int blockRequest = -1;
        int packet = -1;
        int timerCallback = -1;
        boolean woke;
        long entered;

        void reset(long time, Context newContext, int newName, Activity newMeaning) {
            context = newContext;
            name = newName;
            meaning = newMeaning;
            blockRequest = -1;
            packet = -1;
            timerCallback = -1;
            woke = false;
            entered = time;
        }
    }

    final Timeline occupants = new Timeline(NOT_KNOWN, 0);
    final int index;
    private final transient Frame[] frames =
            Stream.generate(Frame::new).limit(MAX_NESTING).toArray(Frame[]::new);
    private int depth;
    /** Null while the CPU idles, and while it is not known who has it. */
    @Nullable
    KernelThread current;

    boolean known;
    boolean lostEvents;
    /** Its events are complete from this time on. */
    long soundFrom = Long.MIN_VALUE;

    long timerFunction;

    Cpu(int index) {
        this.index = index;
    }

    /** First value: a thread's index, {@link #IDLE} or {@link #NOT_KNOWN}. */
    public Timeline occupants() {
        return occupants;
    }

    Frame top() {
        return frames[depth];
    }

    void push(long time, Context context, int name, Activity meaning) {
        depth = Math.min(depth + 1, MAX_NESTING - 1);
        top().reset(time, context, name, meaning);
    }

    /** Leaves the innermost context of a kind, and any inside it. Returns null if the CPU was in none. */
    @Nullable
    Frame pop(Context context) {
        for (int level = depth; level > 0; level--) {
            if (frames[level].context == context) {
                depth = level - 1;
                return frames[level];
            }
        }
        return null;
    }

    void leaveInterrupts(long time) {
        depth = 0;
        top().reset(time, Context.THREAD, 0, Activity.UNKNOWN);
    }
}
