package org.spanwake.engine.internal.analysis.compare;

import org.apache.commons.statistics.distribution.TDistribution;

/**
 * How the mean time of a request changed, in all or for one cause.
 *
 * @param noise how large a difference chance gives one time in a hundred
 * @param significant whether the difference exceeds that, and is large enough to matter
 */
public record Change(String cause, long before, long after, long noise, boolean significant) {
    /** The chance, in each direction, that noise alone gives a significant difference. */
    private static final double TAIL = 0.005;

    /** Compares two samples by Welch's t-test. {@code least} is the smallest difference that matters. */
    static Change of(
            String cause,
            MeanAndDeviation before,
            long beforeCount,
            MeanAndDeviation after,
            long afterCount,
            long least) {
        double beforeVariance = Math.pow(before.deviation(), 2) / beforeCount;
        double afterVariance = Math.pow(after.deviation(), 2) / afterCount;
        double variance = beforeVariance + afterVariance;
        double degreesOfFreedom = Math.pow(variance, 2)
                / (beforeVariance * beforeVariance / Math.max(1, beforeCount - 1)
                        + afterVariance * afterVariance / Math.max(1, afterCount - 1));
        long noise = variance == 0
                ? 0
                : Math.round(TDistribution.of(degreesOfFreedom).inverseSurvivalProbability(TAIL) * Math.sqrt(variance));
        long size = Math.abs(after.mean() - before.mean());
        return new Change(cause, before.mean(), after.mean(), noise, size > noise && size >= least);
    }

    public long difference() {
        return after - before;
    }

    public boolean grew() {
        return significant && after > before;
    }
}
