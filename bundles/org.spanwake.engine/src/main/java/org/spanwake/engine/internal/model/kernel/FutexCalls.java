package org.spanwake.engine.internal.model.kernel;

import java.util.BitSet;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.LongColumn;

/** Records every futex call that waits or wakes. A futex's calls are numbered in the order of their entry. */
public final class FutexCalls {
    /** The result of a call that had not returned when the trace ended. */
    public static final int NO_RESULT = Integer.MIN_VALUE;

    /** -ETIMEDOUT. */
    private static final int TIMED_OUT = -110;

    private static final int PRIVATE_FLAG = 128;
    private static final int COMMAND_MASK = 127;

    private final IntColumn threads = new IntColumn();
    private final LongColumn addresses = new LongColumn();
    private final LongColumn times = new LongColumn();
    private final IntColumn operations = new IntColumn();
    private final IntColumn values = new IntColumn();
    private final IntColumn results = new IntColumn();
    private final IntColumn woken = new IntColumn();
    private final BitSet withTimeout = new BitSet();
    private final BitSet forLocks = new BitSet();

    public int add(long time, int thread, long address, int operation, int value, boolean timed) {
        withTimeout.set(size(), timed);
        threads.add(thread);
        addresses.add(address);
        times.add(time);
        operations.add(operation);
        values.add(value);
        results.add(NO_RESULT);
        woken.add(-1);
        return size() - 1;
    }

    /**
     * Adds the wait of a user-level thread that left its carrier, as if the thread had a futex of its own. Such a futex
     * has a negative address. {@code forLock} is whether its runtime says that it waited for a lock.
     */
    public int addUnmounted(long time, int thread, boolean forLock) {
        int call = add(time, thread, -(long) Long.BYTES * (thread + 1), PRIVATE_FLAG, 0, false);
        returned(call, 0);
        forLocks.set(call, forLock);
        return call;
    }

    /** A copy in which each call of a carrier is that of the user-level thread that it carried. */
    public FutexCalls byActor(UserThreadLog log) {
        FutexCalls copy = new FutexCalls();
        for (int call = 0; call < size(); call++) {
            long time = time(call);
            copy.add(
                    time,
                    log.actor(thread(call), time),
                    address(call),
                    operations.get(call),
                    value(call),
                    hasTimeout(call));
            copy.returned(call, result(call));
            copy.woken.set(call, log.actor(woken(call), time));
        }
        return copy;
    }

    public void returned(int call, int result) {
        results.set(call, result);
    }

    /** Notes that a call woke a thread. Only the first thread of a wake call is kept. */
    public void woke(int call, long time, int thread) {
        if (!isWait(call) && woken.get(call) < 0) {
            woken.set(call, thread);
            times.set(call, time);
        }
    }

    public int size() {
        return threads.size();
    }

    public int thread(int call) {
        return threads.get(call);
    }

    public long address(int call) {
        return addresses.get(call);
    }

    /** When the call woke its first thread, or else when it was entered. */
    public long time(int call) {
        return times.get(call);
    }

    /** Whether it is FUTEX_WAIT, FUTEX_LOCK_PI, FUTEX_WAIT_BITSET, FUTEX_WAIT_REQUEUE_PI or FUTEX_LOCK_PI2. */
    public boolean isWait(int call) {
        return switch (operations.get(call) & COMMAND_MASK) {
            case 0, 6, 9, 11, 13 -> true;
            default -> false;
        };
    }

    /** Whether it is FUTEX_LOCK_PI, FUTEX_UNLOCK_PI or FUTEX_LOCK_PI2, which only locks use. */
    public boolean inheritsPriority(int call) {
        int command = operations.get(call) & COMMAND_MASK;
        return command == 6 || command == 7 || command == 13;
    }

    /** Whether a wait has a timeout. The answer means nothing for other calls. */
    public boolean hasTimeout(int call) {
        return withTimeout.get(call);
    }

    /** See {@link #addUnmounted}. */
    public boolean isForLock(int call) {
        return forLocks.get(call);
    }

    public boolean isPrivate(int call) {
        return (operations.get(call) & PRIVATE_FLAG) != 0;
    }

    /** For a wait, the value expected at the address; for a wake, how many threads to wake. */
    public int value(int call) {
        return values.get(call);
    }

    public int result(int call) {
        return results.get(call);
    }

    public boolean timedOut(int call) {
        return result(call) == TIMED_OUT;
    }

    /** The first thread that a wake woke, or -1. */
    public int woken(int call) {
        return woken.get(call);
    }
}
