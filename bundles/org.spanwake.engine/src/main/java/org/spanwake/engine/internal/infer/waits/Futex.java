package org.spanwake.engine.internal.infer.waits;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.spans.RuntimeLock;

/**
 * One futex address of one process, with the calls on it in order of time.
 *
 * @param resource what outputs show. It is empty for the wait of a user-level thread, which has no real futex
 * @param isLock whether it acts as a mutex: all waiters use this address, and each holder wakes the next. On other
 *     addresses, such as a condition's or a semaphore's, the earlier wakers have no part in a later waiter's delay.
 * @param runtimeLock the lock of a runtime that all these calls are for, whatever their addresses; or null
 */
record Futex(
        long address,
        String resource,
        int[] waits,
        int[] wakes,
        boolean isLock,
        @Nullable RuntimeLock runtimeLock) {
    Futex(long address, int[] waits, int[] wakes, boolean isLock, @Nullable RuntimeLock runtimeLock) {
        this(address, address < 0 ? "" : "futex 0x" + Long.toHexString(address), waits, wakes, isLock, runtimeLock);
    }
}
