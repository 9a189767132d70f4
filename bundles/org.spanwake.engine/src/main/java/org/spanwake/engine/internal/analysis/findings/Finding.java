package org.spanwake.engine.internal.analysis.findings;

import java.util.List;

/**
 * Something that made requests slow, or that limits what can be said of them.
 *
 * @param timeLost nanoseconds, summed over all requests
 * @param tailShare the part of the slow requests' time that it explains
 * @param examples the roots of the requests that it cost most
 * @param effectOf the id of the finding whose cause brought most of this one about; empty if none
 */
public record Finding(
        String id,
        Severity severity,
        String summary,
        String explanation,
        String advice,
        long timeLost,
        double tailShare,
        List<Integer> examples,
        String effectOf) {
    Finding(
            String id,
            Severity severity,
            String summary,
            String explanation,
            String advice,
            long timeLost,
            double tailShare,
            List<Integer> examples) {
        this(id, severity, summary, explanation, advice, timeLost, tailShare, examples, "");
    }

    /** How much a finding matters. */
    public enum Severity {
        INFO,
        WARNING,
        CRITICAL;

        /** Rates a cause by its shares of all time and of the slow requests' time, which varies more by chance. */
        static Severity of(double share, double tailShare) {
            if (Math.max(share, tailShare) >= FindingThresholds.CRITICAL) {
                return CRITICAL;
            }
            return share >= FindingThresholds.NOTABLE || tailShare >= FindingThresholds.WARNS_IN_TAIL ? WARNING : INFO;
        }
    }

    Finding withAdvice(String other) {
        return new Finding(id, severity, summary, explanation, other, timeLost, tailShare, examples, effectOf);
    }

    Finding with(Severity other) {
        return new Finding(id, other, summary, explanation, advice, timeLost, tailShare, examples, effectOf);
    }
}
