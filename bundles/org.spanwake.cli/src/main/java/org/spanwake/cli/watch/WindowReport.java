package org.spanwake.cli.watch;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.summary.Summary;

/**
 * A window, with what stands out against the windows before it.
 *
 * @param number it counts from 1, and skipped windows have one too
 * @param skipped how many windows were skipped just before it
 * @param newFindings the ids of the warnings among its findings that no recent window had
 * @param slow its slow requests, slowest first
 * @param kept the folder in which it is kept, if it is
 */
record WindowReport(
        long number,
        long skipped,
        Window window,
        List<Finding> findings,
        Set<String> newFindings,
        List<Integer> slow,
        @Nullable Path kept) {
    /** How many slow requests of a window are explained in a report. */
    private static final int MOST_EXPLAINED = 5;

    Summary summary() {
        return window.summary();
    }

    List<Integer> slowest() {
        return slow.subList(0, Math.min(MOST_EXPLAINED, slow.size()));
    }
}
