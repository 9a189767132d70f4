package org.spanwake.engine.internal.analysis.compare;

import org.apache.commons.statistics.distribution.TDistribution;

/**
 * How the mean time of a request changed, in all or for one cause.
 *
 * @param noise how large a difference chance gives one time in a hundred
 * @param significant whether the difference exceeds that, and is large enough to matter
 */
public record Change(String cause, long before, long after, long noise, boolean significant) {
    /** The chance of a larger difference in each direction. */
    private static final double TAIL = 0.005;

    /** By Welch's test. {@code least} is the smallest difference that matters. */
    static Change of(
            String cause,
            MeanAndDeviation before,
            long beforeCount,
            MeanAndDeviation after,
            long afterCount,
            long least) {
        double a = Math.pow(before.deviation(), 2) / beforeCount;
        double b = Math.pow(after.deviation(), 2) / afterCount;
        double freedom =
                Math.pow(a + b, 2) / (a * a / Math.max(1, beforeCount - 1) + b * b / Math.max(1, afterCount - 1));
        long noise = a + b == 0
                ? 0
                : Math.round(TDistribution.of(freedom).inverseSurvivalProbability(TAIL) * Math.sqrt(a + b));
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
