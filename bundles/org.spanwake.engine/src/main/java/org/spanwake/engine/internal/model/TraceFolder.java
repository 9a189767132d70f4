package org.spanwake.engine.internal.model;

import java.nio.file.Path;
import java.util.LongSummaryStatistics;
import org.apache.commons.io.function.IOSupplier;

/**
 * A folder of a trace, described for a front end that also opens it by itself.
 *
 * @param formatVersion the major version of its file format
 * @param clock identifies the clock of one boot of one host; empty if the trace does not say
 * @param clockOffset the Unix time of that clock's zero, as this trace states it
 * @param extent finds the Unix times at which the trace begins and ends, without reading its events
 */
public record TraceFolder(
        Path path,
        boolean isKernel,
        int formatVersion,
        String clock,
        long clockOffset,
        IOSupplier<LongSummaryStatistics> extent) {
    /** How many folders its path and another have in common. */
    public int sharedDepth(Path other) {
        Path shared = path.toAbsolutePath().normalize();
        while (shared != null && !other.toAbsolutePath().normalize().startsWith(shared)) {
            shared = shared.getParent();
        }
        return shared == null ? -1 : shared.getNameCount();
    }
}
