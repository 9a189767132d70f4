package org.spanwake.engine.internal.infer.clocks;

import com.carrotsearch.hppc.LongArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.ClockCorrection;

/** Bounds on the offset of one clock, each at some time of that clock, and the correction that best meets them. */
final class OffsetBounds {

    private static final int SEARCH_STEPS = 60;

    private final LongArrayList lowerTimes = new LongArrayList();
    private final LongArrayList lowers = new LongArrayList();
    private final LongArrayList upperTimes = new LongArrayList();
    private final LongArrayList uppers = new LongArrayList();

    /** Something at {@code local} on this clock was caused by something at {@code reference}. */
    void notBefore(long local, long reference) {
        lowerTimes.add(local);
        lowers.add(reference - local);
    }

    /** Something at {@code local} on this clock caused something at {@code reference}. */
    void notAfter(long local, long reference) {
        upperTimes.add(local);
        uppers.add(reference - local);
    }

    int size() {
        return lowers.size() + uppers.size();
    }

    /** Takes the least correction that explains the bounds: none, else an offset, else an offset and a drift. */
    ClockCorrection solve(ClockCorrection.Basis basis) {
        int pairs = basis == ClockCorrection.Basis.SPANS ? lowers.size() : size();
        long origin = (lowers.isEmpty() ? upperTimes : lowerTimes).get(0);
        long low = lowest(origin, 0);
        long high = highest(origin, 0);
        if (lowers.isEmpty() || uppers.isEmpty() || (low > high && basis == ClockCorrection.Basis.SPANS)) {
            // A child span may outlive its parent, but never starts before it.
            long offset = lowers.isEmpty() ? Math.min(0, high) : low > high ? low : Math.max(0, low);
            return new ClockCorrection(basis, offset, 0, origin, ClockCorrection.UNBOUNDED, pairs);
        }
        if (low <= 0 && high >= 0) {
            return new ClockCorrection(basis, 0, 0, origin, Math.max(high, -low), pairs);
        }
        double drift = low <= high ? 0 : widestDrift(origin);
        low = lowest(origin, drift);
        high = highest(origin, drift);
        return new ClockCorrection(basis, low + (high - low) / 2, drift, origin, Math.abs(high - low) / 2, pairs);
    }

    /** The room between the bounds is a concave function of the drift. */
    private double widestDrift(long origin) {
        double left = -Thresholds.MAX_CLOCK_DRIFT;
        double right = Thresholds.MAX_CLOCK_DRIFT;
        for (int step = 0; step < SEARCH_STEPS; step++) {
            double a = left + (right - left) / 3;
            double b = right - (right - left) / 3;
            if (highest(origin, a) - lowest(origin, a) < highest(origin, b) - lowest(origin, b)) {
                left = a;
            } else {
                right = b;
            }
        }
        return (left + right) / 2;
    }

    private long lowest(long origin, double drift) {
        return at(origin, drift, lowerTimes, lowers).max().orElse(Long.MIN_VALUE);
    }

    private long highest(long origin, double drift) {
        return at(origin, drift, upperTimes, uppers).min().orElse(Long.MAX_VALUE);
    }

    private static LongStream at(long origin, double drift, LongArrayList times, LongArrayList bounds) {
        return IntStream.range(0, bounds.size())
                .mapToLong(i -> bounds.get(i) - Math.round((times.get(i) - origin) * drift));
    }
}
