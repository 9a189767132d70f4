package org.spanwake.engine.internal.recording;

import org.spanwake.ctf.CtfTrace;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The traces of one session on one host.
 *
 * @param name the hostname, made unique where two clocks share one
 * @param kernel null where only user space was traced
 */
public record HostTraces(String name, @Nullable CtfTrace kernel, List<CtfTrace> user) {

    /**
     * The Unix time of the clock's zero. All traces of a host read one clock, but each tracer measures its offset
     * anew, and they differ by enough to misorder events. The kernel's is used.
     */
    public long clockOffset() {
        return (kernel != null ? kernel : user.get(0)).metadata().clock().offsetNanos();
    }
}
