package org.spanwake.engine.internal.analysis.summary;

/** Of some requests ranked from the fastest, the middle half are typical and the last tenth slow; at least one each. */
public record LatencyBands(int count) {
    int typicalFrom() {
        return count / 4;
    }

    int typicalTo() {
        return Math.max(typicalFrom() + 1, (int) (3L * count / 4));
    }

    int slowFrom() {
        return count - Math.max(1, count / 10);
    }

    public boolean isTypical(int rank) {
        return rank >= typicalFrom() && rank < typicalTo();
    }

    public boolean isSlow(int rank) {
        return rank >= slowFrom();
    }
}
