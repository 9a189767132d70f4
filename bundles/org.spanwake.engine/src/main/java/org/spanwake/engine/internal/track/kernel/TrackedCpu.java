package org.spanwake.engine.internal.track.kernel;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.source.KernelSink.Interrupt;
import org.spanwake.engine.internal.store.Timeline;

/** The state of one CPU while a trace is read: which threads ran on it, and which interrupts it is in now. */
final class TrackedCpu {
    private static final int MAX_NESTING = 8;

    /** One level of interrupt nesting, with the events in it that could be the reason for a wake-up. */
    static final class Frame {
        /** Null for the thread's own level. */
        @Nullable
        Interrupt interrupt;

        int name;
        /** What a wake-up from here means when nothing more is known, or {@link Activity#UNKNOWN}. */
        Activity meaning = Activity.UNKNOWN;

        int blockRequest = -1;
        int packet = -1;
        int timerCallback = -1;
        boolean woke;
        long entered;

        boolean isThread() {
            return interrupt == null;
        }

        void reset(long time, @Nullable Interrupt newInterrupt, int newName, Activity newMeaning) {
            interrupt = newInterrupt;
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

    boolean isOccupantKnown;
    boolean lostEvents;
    /** Its events are complete from this time on. */
    long completeFrom = Long.MIN_VALUE;

    long offlineUntil = Long.MIN_VALUE;
    long lastEvent = Long.MIN_VALUE;
    long timerCallbackAddress;

    TrackedCpu(int index) {
        this.index = index;
    }

    Frame top() {
        return frames[depth];
    }

    void enterInterrupt(long time, Interrupt kind, int name, Activity meaning) {
        depth = Math.min(depth + 1, MAX_NESTING - 1);
        top().reset(time, kind, name, meaning);
        if (current != null) {
            current.enter(time, Activity.INTERRUPTED, name, 0);
        }
    }

    /** Leaves the innermost interrupt of a kind, and any inside it. Returns its frame, or null if there is none. */
    @Nullable
    Frame leaveInterrupt(long time, Interrupt kind) {
        for (int level = depth; level > 0; level--) {
            if (frames[level].interrupt == kind) {
                depth = level - 1;
                if (current != null) {
                    boolean resumes = top().isThread();
                    current.enter(
                            time, resumes ? Activity.RUNNING : Activity.INTERRUPTED, resumes ? index : top().name, 0);
                }
                return frames[level];
            }
        }
        return null;
    }

    /** Removes and returns the softirq that a switch interrupts, if any. With PREEMPT_RT, it stays with its thread. */
    @Nullable
    Frame takeSoftirq() {
        if (top().interrupt != Interrupt.SOFTIRQ) {
            return null;
        }
        Frame softirq = top();
        frames[depth--] = new Frame();
        return softirq;
    }

    void resumeSoftirq(long time, Frame softirq) {
        enterInterrupt(time, Interrupt.SOFTIRQ, softirq.name, softirq.meaning);
        frames[depth] = softirq;
    }

    /**
     * Notes the thread that has the CPU from now on. It is null if the CPU idles, or if that is not {@code known}.
     *
     * @param preempts whether the thread that had the CPU is still runnable
     */
    void setOccupant(long time, @Nullable TrackedThread thread, boolean known, boolean preempts) {
        current = thread;
        isOccupantKnown = known;
        int nobody = known ? KernelHistory.IDLE : KernelHistory.NOT_KNOWN;
        occupants.put(time, thread == null ? nobody : thread.index, preempts ? 1 : 0);
        depth = 0;
        top().reset(time, null, 0, Activity.UNKNOWN);
    }

    /** The thread that the CPU is working for, or null if it is idle or is handling an interrupt. */
    @Nullable
    TrackedThread actingThread() {
        return !top().isThread() || current == null || WakerClassifier.isInterruptThread(current) ? null : current;
    }
}
