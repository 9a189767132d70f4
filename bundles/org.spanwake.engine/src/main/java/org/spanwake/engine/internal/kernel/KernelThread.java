package org.spanwake.engine.internal.kernel;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.column.Timeline;

/** One lifetime of a thread. Tids are reused, so a tid can have several. */
public final class KernelThread implements Serializable {
    private static final long serialVersionUID = 1L;

    /** As the first value of {@link #calls()}: in no system call, or in one that was not recorded. */
    public static final int NO_CALL = -1;

    /** Where the scheduler has the thread, as far as the pass has read. */
    enum Phase {
        UNKNOWN,
        ON_CPU,
        RUNNABLE,
        ASLEEP,
        DEAD
    }

    final Timeline states = new Timeline(Activity.UNKNOWN.ordinal(), Unknown.BEFORE_TRACE.ordinal(), 0);
    final Timeline calls = new Timeline(NO_CALL, -1);
    final int index;
    final int tid;
    String name = "";
    KernelProcess process = new KernelProcess(KernelProcess.UNKNOWN_PID);
    long born = Long.MIN_VALUE;
    long died = Long.MAX_VALUE;
    int vtid;
    /** The inode of its innermost pid namespace, or 0 if that is not known. */
    long pidNamespace;

    int namespaceLevel = -1;

    Phase phase = Phase.UNKNOWN;
    int cpu;
    long lastSwitch = Long.MIN_VALUE;
    boolean uninterruptible;
    /** A wake-up that was seen before the sleep that it ends. */
    boolean wokenEarly;
    /** Between {@code sched_waking} and {@code sched_wakeup}, when a migration only chooses its first CPU. */
    boolean waking;

    /** The descriptor of the system call under way, or -1. */
    int descriptor = -1;

    @Nullable
    MemoryStalls stalls;

    KernelThread(int index, int tid) {
        this.index = index;
        this.tid = tid;
        this.vtid = tid;
    }

    /** Its place among its host's threads. */
    public int index() {
        return index;
    }

    public int tid() {
        return tid;
    }

    /** The last name that it had. */
    public String name() {
        return name;
    }

    public KernelProcess process() {
        KernelProcess found = process;
        while (found.mergedInto != null) {
            found = found.mergedInto;
        }
        return found;
    }

    /** The name of its process's main thread, or its own where that is not known. */
    public String processName() {
        KernelThread leader = process().leader;
        return leader == null || leader.name.isEmpty() ? name : leader.name;
    }

    public boolean isProcessNamed() {
        return process().leader != null;
    }

    public long born() {
        return born;
    }

    public long died() {
        return died;
    }

    /** Its id in its own pid namespace; the kernel's tid where nothing says otherwise. */
    public int vtid() {
        return vtid;
    }

    public boolean isNamespaceKnown() {
        return namespaceLevel >= 0;
    }

    public long pidNamespace() {
        return pidNamespace;
    }

    /** The tag is an {@link Activity}, and the values are its argument and its extra. */
    public Timeline states() {
        return states;
    }

    public Activity activity(int entry) {
        return Activity.of(states.tag(entry));
    }

    /** Values: the call's name; and its place in {@link FutexCalls} for a futex, else its file's name, or -1. */
    public Timeline calls() {
        return calls;
    }

    MemoryStalls stalls() {
        if (stalls == null) {
            stalls = new MemoryStalls(this);
        }
        return stalls;
    }

    /** The first value is a {@link MemoryStall}, or -1. Null for a thread that had none. */
    public @Nullable Timeline memoryStalls() {
        return stalls == null ? null : stalls.timeline;
    }

    void enter(long time, Activity activity, int argument, int extra) {
        states.put(time, activity.ordinal(), argument, extra);
    }

    void enterUnknown(long time, Unknown reason) {
        if (stalls != null && reason != Unknown.NO_WAKE_UP) {
            stalls.forget();
        }
        enter(time, Activity.UNKNOWN, reason.ordinal(), 0);
    }

    /** Says what the open entry was, now that it is known. */
    void resolve(Activity activity, int argument, int extra) {
        enter(Long.MIN_VALUE, activity, argument, extra);
    }

    public String label() {
        return name + " (tid " + tid + ")";
    }
}
