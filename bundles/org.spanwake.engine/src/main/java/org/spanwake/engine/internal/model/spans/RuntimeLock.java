package org.spanwake.engine.internal.model.spans;

/**
 * A lock that a runtime's threads need in order to run at all, such as "the GIL", and the range of its futexes.
 *
 * @param process its process's index
 */
public record RuntimeLock(int process, long address, long length, String name) {
    public boolean covers(long futex) {
        return Long.compareUnsigned(futex - address, length) < 0;
    }
}
