package org.spanwake.engine.internal.analysis.compare;

/** The mean and the standard deviation of some time over an operation's requests, in nanoseconds. */
public record MeanAndDeviation(long mean, long deviation) {
    static final MeanAndDeviation NONE = new MeanAndDeviation(0, 0);

    /** Computes them from the sum and the sum of squares over {@code count} requests. */
    static MeanAndDeviation of(double count, double sum, double squares) {
        double variance = count <= 1 ? 0 : Math.max(0, squares - sum * sum / count) / (count - 1);
        return new MeanAndDeviation(Math.round(sum / count), Math.round(Math.sqrt(variance)));
    }
}
