package org.spanwake.engine.internal.track.kernel;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.source.KernelSink;
import org.spanwake.engine.internal.store.Timeline;

/** One CPU: who had it, and the interrupts that it is in as far as the pass has read. */
final class TrackedCpu {

    private static final int MAX_NESTING = 8;

    /** A level of nesting, with what has happened in it that could be the reason for a wake-up. */
    static final class Frame {
        /** Null for the thread's own level. */
        KernelSink.@Nullable Interrupt context;

        int name;
        /** What a wake-up from here means when nothing more is known, or {@link Activity#UNKNOWN}. */
        Activity meaning = Activity.UNKNOWN;

        int blockRequest = -1;
        int packet = -1;
        int timerCallback = -1;
        boolean woke;
        long entered;

        boolean isThread() {
            return context == null;
        }

        void reset(long time, KernelSink.@Nullable Interrupt newContext, int newName, Activity newMeaning) {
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

    final Timeline occupants = new Timeline(KernelHistory.NOT_KNOWN, 0);
    final int index;
    private final Frame[] frames =
            Stream.generate(Frame::new).limit(MAX_NESTING).toArray(Frame[]::new);
    private int depth;
    /** Null while the CPU idles, and while it is not known who has it. */
    @Nullable
    TrackedThread current;

    boolean known;
    boolean lostEvents;
    /** Its events are complete from this time on. */
    long soundFrom = Long.MIN_VALUE;

    long timerFunction;

    TrackedCpu(int index) {
        this.index = index;
    }

    Frame top() {
        return frames[depth];
    }

    void push(long time, KernelSink.Interrupt context, int name, Activity meaning) {
        depth = Math.min(depth + 1, MAX_NESTING - 1);
        top().reset(time, context, name, meaning);
    }

    /** Leaves the innermost context of a kind, and any inside it. Returns null if the CPU was in none. */
    @Nullable
    Frame pop(KernelSink.Interrupt context) {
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
        top().reset(time, null, 0, Activity.UNKNOWN);
    }

    /** The thread on whose own behalf the CPU is working, or null if it is idle or handles an interrupt. */
    @Nullable
    TrackedThread actor() {
        return !top().isThread() || current == null || WakerClassifier.isInterruptThread(current) ? null : current;
    }
}
