package org.spanwake.engine.internal.infer.clocks;

import com.carrotsearch.hppc.LongArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.ClockCorrection;

/** Collects lower and upper bounds on one clock's offset, and finds the correction that best meets them. */
final class OffsetBounds {
    private static final int SEARCH_STEPS = 60;

    private final LongArrayList lowerTimes = new LongArrayList();
    private final LongArrayList lowerBounds = new LongArrayList();
    private final LongArrayList upperTimes = new LongArrayList();
    private final LongArrayList upperBounds = new LongArrayList();

    /** Adds a lower bound: an event at {@code local} on this clock was caused by one at {@code reference}. */
    void notBefore(long local, long reference) {
        lowerTimes.add(local);
        lowerBounds.add(reference - local);
    }

    /** Adds an upper bound: an event at {@code local} on this clock caused one at {@code reference}. */
    void notAfter(long local, long reference) {
        upperTimes.add(local);
        upperBounds.add(reference - local);
    }

    int size() {
        return lowerBounds.size() + upperBounds.size();
    }

    /** The simplest correction that meets the bounds: none, else an offset, else an offset and a drift. */
    ClockCorrection solve(ClockCorrection.Basis basis) {
        int pairs = basis == ClockCorrection.Basis.SPANS ? lowerBounds.size() : size();
        long origin = (lowerBounds.isEmpty() ? upperTimes : lowerTimes).get(0);
        long low = lowestOffset(origin, 0);
        long high = highestOffset(origin, 0);
        if (lowerBounds.isEmpty() || upperBounds.isEmpty() || (low > high && basis == ClockCorrection.Basis.SPANS)) {
            // A child span may outlive its parent, but never starts before it.
            long offset = lowerBounds.isEmpty() ? Math.min(0, high) : low > high ? low : Math.max(0, low);
            return new ClockCorrection(basis, offset, 0, origin, ClockCorrection.UNBOUNDED, pairs);
        }
        if (low <= 0 && high >= 0) {
            return new ClockCorrection(basis, 0, 0, origin, Math.max(high, -low), pairs);
        }
        double drift = low <= high ? 0 : widestDrift(origin);
        low = lowestOffset(origin, drift);
        high = highestOffset(origin, drift);
        return new ClockCorrection(basis, low + (high - low) / 2, drift, origin, Math.abs(high - low) / 2, pairs);
    }

    /** The drift that leaves the most room between the bounds. The room is concave, so a ternary search finds it. */
    private double widestDrift(long origin) {
        double left = -Thresholds.MAX_CLOCK_DRIFT;
        double right = Thresholds.MAX_CLOCK_DRIFT;
        for (int step = 0; step < SEARCH_STEPS; step++) {
            double a = left + (right - left) / 3;
            double b = right - (right - left) / 3;
            if (highestOffset(origin, a) - lowestOffset(origin, a)
                    < highestOffset(origin, b) - lowestOffset(origin, b)) {
                left = a;
            } else {
                right = b;
            }
        }
        return (left + right) / 2;
    }

    private long lowestOffset(long origin, double drift) {
        return withoutDrift(origin, drift, lowerTimes, lowerBounds).max().orElse(Long.MIN_VALUE);
    }

    private long highestOffset(long origin, double drift) {
        return withoutDrift(origin, drift, upperTimes, upperBounds).min().orElse(Long.MAX_VALUE);
    }

    private static LongStream withoutDrift(long origin, double drift, LongArrayList times, LongArrayList bounds) {
        return IntStream.range(0, bounds.size())
                .mapToLong(i -> bounds.get(i) - Math.round((times.get(i) - origin) * drift));
    }
}
