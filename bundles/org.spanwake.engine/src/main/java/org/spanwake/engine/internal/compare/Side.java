package org.spanwake.engine.internal.compare;

import java.util.List;
import org.spanwake.engine.internal.summary.Summary;

/** One of the two things that are compared: a recording's summary, or a saved one. */
public record Side(String label, List<Profile> operations, List<String> warnings) {
    public static Side of(String label, Summary summary) {
        return new Side(label, Profiler.of(summary), summary.analysis().warnings());
    }
}
