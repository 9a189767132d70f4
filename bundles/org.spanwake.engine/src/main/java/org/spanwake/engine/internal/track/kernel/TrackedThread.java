package org.spanwake.engine.internal.track.kernel;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.model.syscalls.SyscallSignature;
import org.spanwake.engine.internal.store.Timeline;

/** The state of one thread while a trace is read. It becomes a {@link KernelThread}. */
final class TrackedThread {
    /** Where the scheduler has the thread now. */
    enum Phase {
        UNKNOWN,
        ON_CPU,
        RUNNABLE,
        ASLEEP,
        DEAD
    }

    final Timeline states = new Timeline(Activity.UNKNOWN.ordinal(), UnknownReason.BEFORE_TRACE.ordinal(), 0);
    final Timeline calls = new Timeline(KernelThread.NO_CALL, -1);
    final int index;
    final int tid;
    String name = "";
    TrackedProcess process = new TrackedProcess(KernelProcess.UNKNOWN_PID);
    KernelThread.Namespace namespace;
    long born = Long.MIN_VALUE;
    long died = Long.MAX_VALUE;
    Phase phase = Phase.UNKNOWN;
    int cpu;
    long lastSwitch = Long.MIN_VALUE;
    boolean uninterruptible;

    /** Whether a wake-up was seen before the sleep that it ends. */
    boolean wokenEarly;

    /** Whether its wake-up has begun but not ended. A migration then only chooses its first CPU. */
    boolean waking;

    /** Its latest system call other than a futex call. */
    SyscallSignature signature = SyscallSignature.NONE;
    /** The number of that call's name. */
    int signatureName;

    /** Its latest system call that names a path or changes descriptors. */
    @Nullable
    Syscall call;

    /** The descriptor of the system call under way, or -1. */
    int descriptor = -1;

    @Nullable
    MemoryStallTracker stalls;

    /** The softirq that it was running when it left its CPU. */
    TrackedCpu.@Nullable Frame preemptedSoftirq;

    /** The thread that its system call under way has added to its process. */
    @Nullable
    TrackedThread newThread;

    TrackedThread(int index, int tid) {
        this.index = index;
        this.tid = tid;
        namespace = new KernelThread.Namespace(-1, tid, 0);
    }

    TrackedProcess process() {
        TrackedProcess found = process;
        while (found.mergedInto != null) {
            found = found.mergedInto;
        }
        // Without a state dump, merges form long chains. Shorten this one.
        while (process.mergedInto != null) {
            TrackedProcess next = process.mergedInto;
            process.mergedInto = found;
            process = next;
        }
        return found;
    }

    Activity activity(int entry) {
        return Activity.of(states.tag(entry));
    }

    /** The number of the name of the system call under way, or {@link KernelThread#NO_CALL}. */
    int callName() {
        return calls.first(calls.last());
    }

    /** The futex call under way, or -1. */
    int futexCall() {
        return callName() == KernelHistory.FUTEX ? calls.second(calls.last()) : -1;
    }

    MemoryStallTracker stalls() {
        if (stalls == null) {
            stalls = new MemoryStallTracker(this);
        }
        return stalls;
    }

    void enter(long time, Activity activity, int argument, int extra) {
        states.put(time, activity.ordinal(), argument, extra);
    }

    void enterUnknown(long time, UnknownReason reason) {
        if (stalls != null && reason != UnknownReason.NO_WAKE_UP) {
            stalls.forget();
        }
        enter(time, Activity.UNKNOWN, reason.ordinal(), 0);
    }

    /** Overwrites the last entry of the thread's states, when a later event has explained it. */
    void resolve(Activity activity, int argument, int extra) {
        enter(Long.MIN_VALUE, activity, argument, extra);
    }

    void resolveUnknown(UnknownReason reason) {
        resolve(Activity.UNKNOWN, reason.ordinal(), 0);
    }

    KernelThread finish(KernelProcess owner) {
        Timeline stallTimeline = stalls == null ? null : stalls.timeline;
        return new KernelThread(index, tid, name, owner, namespace, born, died, states, calls, stallTimeline, 0, index);
    }
}
