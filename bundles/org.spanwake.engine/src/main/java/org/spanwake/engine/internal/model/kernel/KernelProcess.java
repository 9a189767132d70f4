package org.spanwake.engine.internal.model.kernel;

import org.jspecify.annotations.Nullable;

/**
 * A process: the threads that share memory and descriptors.
 *
 * @param index its index among its host's processes. Pids are reused, so only this tells two processes apart
 * @param pid {@link #UNKNOWN_PID} if the recording does not say
 * @param name the name of its main thread; null if that thread is not in the recording
 */
public record KernelProcess(int index, int pid, @Nullable String name) {
    public static final int UNKNOWN_PID = -1;

    /** Compares by identity, because two hosts can have processes with the same numbers and name. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return index;
    }
}
