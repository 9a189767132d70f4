package org.spanwake.engine.internal.analysis.summary;

/**
 * Tells typical and slow requests by their rank from the fastest. The middle half are typical and the last tenth slow,
 * and each band has at least one request.
 */
public record LatencyBands(int count) {
    int typicalFrom() {
        return count / 4;
    }

    public boolean isTypical(int rank) {
        return rank >= typicalFrom() && rank < Math.max(typicalFrom() + 1, 3L * count / 4);
    }

    public boolean isSlow(int rank) {
        return rank >= count - Math.max(1, count / 10);
    }
}
