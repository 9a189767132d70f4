package org.spanwake.engine.internal.model.kernel;

import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.model.spans.Ownership;

/** All that was read from one session of one host. */
public record Host(int index, String name, KernelHistory kernel, Ownership owners, CgroupLog cgroups) {
    /** The host that stands for all those of which there are only span files. */
    public static Host untraced(int index) {
        return new Host(index, "(untraced)", KernelHistory.empty(), new Ownership(0), CgroupLog.NONE);
    }
}
