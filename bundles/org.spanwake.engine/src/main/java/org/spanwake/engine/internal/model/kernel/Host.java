package org.spanwake.engine.internal.model.kernel;

import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.model.spans.Ownership;

/** Everything that was read from one session of one host. */
public record Host(int index, String name, KernelHistory kernel, Ownership owners, CgroupLog cgroups) {
    public Host with(KernelHistory other) {
        return new Host(index, name, other, owners, cgroups);
    }

    /** A placeholder for all the hosts that are known only from span files. */
    public static Host untraced(int index) {
        return new Host(index, "(untraced)", KernelHistory.empty(), new Ownership(), CgroupLog.NONE);
    }
}
