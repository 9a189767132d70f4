package org.spanwake.engine.internal.recording;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.CtfTrace;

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
        return first().metadata().clock().offsetNanos();
    }

    /** The kernel trace first. */
    public Stream<CtfTrace> traces() {
        return Stream.concat(Stream.ofNullable(kernel), user.stream());
    }

    /** The trace whose clock offset is used. */
    public CtfTrace first() {
        return traces().findFirst().orElseThrow();
    }
}
