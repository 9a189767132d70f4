package org.spanwake.engine.internal.track.kernel;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.track.syscalls.DescriptorTable;

/** The state of one process while a trace is read. Without a state dump, futex calls show which threads share it. */
final class TrackedProcess {
    final int pid;
    DescriptorTable descriptors = new DescriptorTable();

    @Nullable
    TrackedThread leader;

    /** Set once this has turned out to be the same as another process. */
    @Nullable
    TrackedProcess mergedInto;

    TrackedProcess(int pid) {
        this.pid = pid;
    }
}
