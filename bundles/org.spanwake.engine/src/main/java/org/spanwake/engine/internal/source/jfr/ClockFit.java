package org.spanwake.engine.internal.source.jfr;

import com.carrotsearch.hppc.LongArrayList;
import java.util.Optional;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Tests and refines a JFR file's clock with the kernel's states. A thread stamps the start and the end of its waits
 * itself, so it was on a CPU at each of those times. Each stamp votes for the shifts of the clock that make that true.
 */
final class ClockFit {
    /** Fewer stamps may agree with a wrong shift by chance. */
    private static final int LEAST_STAMPS = 8;

    /** Not all stamps agree even with the right shift, as the kernel's own times of a switch are a little off. */
    private static final double AGREEING = 0.75;

    /** Shifts that have this share of the best one's votes cannot be told from it. */
    private static final double AS_GOOD = 0.95;

    /** The shifts that are tried lie within this distance of none. */
    private final long reach;

    // For each stamp, the ranges of shifts that put it on a CPU.
    private final LongArrayList rangeStarts = new LongArrayList();
    private final LongArrayList rangeEnds = new LongArrayList();
    private int stamps;

    /** The shifts from {@code least} to {@code most} fit, and a share of the stamps agree with the best of them. */
    record Shifts(long least, long most, double agreeing) {
        boolean fit() {
            return agreeing >= AGREEING;
        }
    }

    ClockFit(long reach) {
        this.reach = reach;
    }

    /** Adds a stamp, unless the kernel trace does not say what its thread did. */
    void add(KernelThread thread, long time) {
        Timeline states = thread.states();
        if (thread.activity(states.entryAt(time)) == Activity.UNKNOWN) {
            return;
        }
        stamps++;
        for (int entry = states.entryAt(time - reach);
                entry < states.size() && states.start(entry) <= time + reach;
                entry++) {
            if (thread.activity(entry).isOnCpu()) {
                rangeStarts.add(Math.max(time - reach, states.start(entry)) - time);
                rangeEnds.add(Math.min(time + reach + 1, states.end(entry)) - time);
            }
        }
    }

    /** Empty if there are too few stamps to tell. */
    Optional<Shifts> shifts() {
        if (stamps < LEAST_STAMPS) {
            return Optional.empty();
        }
        long[] starts = Sorted.copy(rangeStarts);
        long[] ends = Sorted.copy(rangeEnds);
        // The votes from each start until the next end.
        int[] votes = new int[starts.length];
        int best = 0;
        for (int i = 0, ended = 0; i < starts.length; i++) {
            while (ends[ended] <= starts[i]) {
                ended++;
            }
            votes[i] = i + 1 - ended;
            best = Math.max(best, votes[i]);
        }
        int enough = (int) Math.ceil(AS_GOOD * best);
        long least = Long.MAX_VALUE;
        long most = Long.MIN_VALUE;
        for (int i = 0; i < starts.length; i++) {
            if (votes[i] >= enough) {
                least = Math.min(least, starts[i]);
                // Of the i + 1 ranges that have begun, fewer than enough are left after this end.
                most = Math.max(most, ends[i + 1 - enough]);
            }
        }
        return Optional.of(new Shifts(least, most, (double) best / stamps));
    }
}
