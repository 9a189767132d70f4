package org.spanwake.engine.internal.findings;

import java.util.List;

/**
 * Something that made requests slow, or that limits what can be said of them.
 *
 * @param timeLost nanoseconds, summed over all requests
 * @param tailShare the part of the slow requests' time that it explains
 * @param examples the roots of the requests that it cost most
 */
public record Finding(
        String id,
        Severity severity,
        String summary,
        String explanation,
        String advice,
        long timeLost,
        double tailShare,
        List<Integer> examples) {

    /** How much a finding matters. */
    public enum Severity {
        INFO,
        WARNING,
        CRITICAL
    }
}
