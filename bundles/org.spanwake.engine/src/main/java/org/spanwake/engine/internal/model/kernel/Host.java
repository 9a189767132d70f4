package org.spanwake.engine.internal.model.kernel;

import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.model.spans.Ownership;

/** Everything that was read from one session of one host. */
public record Host(int index, String name, KernelHistory kernel, Ownership owners, CgroupLog cgroups) {
    /** The span that a real thread worked for at a time, itself or through the thread that it carried. */
    public int spanOn(int thread, long time) {
        return owners.of(kernel.actor(thread, time)).valueAt(time);
    }

    public Host with(KernelHistory other) {
        return new Host(index, name, other, owners, cgroups);
    }

    /** A placeholder for all the hosts that are known only from span files. */
    public static Host untraced(int index) {
        return new Host(index, "(untraced)", KernelHistory.empty(), new Ownership(), CgroupLog.NONE);
    }
}
