package org.spanwake.engine.internal.model.kernel;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.store.Timeline;

/**
 * One lifetime of a thread. The kernel reuses tids, so several of these can have the same tid. A user-level thread,
 * such as a virtual thread or a goroutine, is one too: it has its carrier's states while it is mounted, and no tid.
 *
 * @param index its index among its host's threads
 * @param name the last name that it had
 * @param states what it did. Each entry's tag is an {@link Activity}, which says what the entry's two values mean
 * @param calls its system calls, which {@link KernelHistory#callName} and {@link KernelHistory#callFile} decode
 * @param memoryStalls the first value is a {@link MemoryStall}, or -1; null for a thread that had none
 * @param runtimeId for a user-level thread, its runtime's id of it; else 0
 * @param firstCarrier for a user-level thread, the index of a real thread of its process; else its own index
 */
public record KernelThread(
        int index,
        int tid,
        String name,
        KernelProcess process,
        Namespace namespace,
        long born,
        long died,
        Timeline states,
        Timeline calls,
        @Nullable Timeline memoryStalls,
        long runtimeId,
        int firstCarrier) {
    /** The tid of a user-level thread. */
    public static final int NO_TID = -1;

    /** The first value of an entry of {@link #calls} in which the thread is in no system call that was recorded. */
    public static final int NO_CALL = -1;

    /**
     * The innermost pid namespace of a thread, which is the one that its program sees.
     *
     * @param level how deeply it is nested; -1 if the recording does not say
     * @param vtid the thread's id there; the kernel's tid where nothing says otherwise
     * @param inode 0 if the recording does not say
     */
    public record Namespace(int level, int vtid, long inode) {
        public boolean isKnown() {
            return level >= 0;
        }
    }

    /** The name of its process, or its own where that is not known. */
    public String processName() {
        String leader = process.name();
        return leader == null || leader.isEmpty() ? name : leader;
    }

    public boolean isProcessNamed() {
        return process.name() != null;
    }

    public Activity activity(int entry) {
        return Activity.of(states.tag(entry));
    }

    /** The index of the thread that created it, or -1 if it is older than the recording. */
    public int creator() {
        return activity(0) == Activity.UNBORN ? states.first(0) : -1;
    }

    public KernelThread withName(String other) {
        return new KernelThread(
                index,
                tid,
                other,
                process,
                namespace,
                born,
                died,
                states,
                calls,
                memoryStalls,
                runtimeId,
                firstCarrier);
    }

    public boolean isUserLevel() {
        return runtimeId != 0;
    }

    /** Its tid, or null for a user-level thread. */
    public @Nullable Integer tidIfAny() {
        return isUserLevel() ? null : tid;
    }

    /** Its tid, or the runtime's id after a "#". */
    public String idText() {
        return isUserLevel() ? "#" + Long.toUnsignedString(runtimeId) : Integer.toString(tid);
    }

    public String label() {
        return name + (isUserLevel() ? " (" : " (tid ") + idText() + ")";
    }

    /** The last entry of its states that ends between two times and in which it was not awake; or -1. */
    public int lastSleep(long after, long by) {
        for (int entry = states.entryAt(by - 1); entry >= 0 && states.end(entry) > after; entry--) {
            if (!activity(entry).isAwake()) {
                return entry;
            }
        }
        return -1;
    }

    /** How long it was on a CPU between two times. */
    public long nanosOnCpu(long from, long to) {
        long nanos = 0;
        for (int entry = states.entryAt(from);
                from < to && entry < states.size() && states.start(entry) < to;
                entry++) {
            if (activity(entry).isOnCpu()) {
                nanos += Math.min(to, states.end(entry)) - Math.max(from, states.start(entry));
            }
        }
        return nanos;
    }

    /** When its last sleep before {@code to} ended, or {@code from} if that is later. */
    public long awakeSince(long from, long to) {
        int sleep = lastSleep(from, to);
        return sleep < 0 ? from : Math.min(to, states.end(sleep));
    }
}
