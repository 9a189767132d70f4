package org.spanwake.engine.internal.model.spans;

import org.spanwake.engine.internal.model.kernel.KernelProcess;

/** A lock that a runtime's threads need in order to run at all, such as "the GIL", and the range of its futexes. */
public record RuntimeLock(KernelProcess process, long address, long length, String name) {
    public boolean covers(long futex) {
        return Long.compareUnsigned(futex - address, length) < 0;
    }
}
