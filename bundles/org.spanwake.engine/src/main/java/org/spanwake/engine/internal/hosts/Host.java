package org.spanwake.engine.internal.hosts;

import java.io.Serializable;
import org.spanwake.engine.internal.kernel.KernelHistory;
import org.spanwake.engine.internal.recording.CgroupLog;
import org.spanwake.engine.internal.sync.Ownership;

/** All that was read from one session of one host. */
public record Host(int index, String name, KernelHistory kernel, Ownership owners, CgroupLog cgroups)
        implements Serializable {}
