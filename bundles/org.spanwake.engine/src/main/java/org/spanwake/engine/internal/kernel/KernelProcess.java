package org.spanwake.engine.internal.kernel;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Threads that share memory and descriptors. Without a state dump, that is learnt from their futex calls. */
public final class KernelProcess implements Serializable {
    private static final long serialVersionUID = 1L;

    static final int UNKNOWN_PID = -1;

    final IntIntHashMap files = new IntIntHashMap();
    final IntObjectHashMap<Socket> sockets = new IntObjectHashMap<>();
    final int pid;

    @Nullable
    KernelThread leader;

    @Nullable
    KernelProcess mergedInto;

    KernelProcess(int pid) {
        this.pid = pid;
    }

    /** Negative if it is not known. */
    public int pid() {
        return pid;
    }
}
