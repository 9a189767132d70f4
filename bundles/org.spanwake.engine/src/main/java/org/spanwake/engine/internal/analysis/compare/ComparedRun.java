package org.spanwake.engine.internal.analysis.compare;

import java.util.List;
import org.spanwake.engine.internal.analysis.summary.Summary;

/** One of the two runs of a {@link Comparison}: a recording's summary, or a saved one. */
public record ComparedRun(String label, List<OperationProfile> operations, List<String> warnings) {
    public static ComparedRun of(String label, Summary summary) {
        return new ComparedRun(
                label, CauseSampler.of(summary), summary.analysis().warnings());
    }
}
