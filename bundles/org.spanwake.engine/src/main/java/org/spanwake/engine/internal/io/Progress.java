package org.spanwake.engine.internal.io;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/** Receives reports of how far an analysis has come. It may be called from any thread. */
@FunctionalInterface
public interface Progress {
    Progress NONE = (stage, fraction) -> {};

    /**
     * Reports the part of a stage that is done, from 0 to 1.
     *
     * @throws CancellationException to stop the analysis
     */
    void report(String stage, double fraction);

    /** Returns a consumer that adds up amounts of finished work, and reports them as a part of {@code total}. */
    default LongConsumer counting(String stage, long total) {
        AtomicLong done = new AtomicLong();
        return amount -> report(stage, Math.min(1, (double) done.addAndGet(amount) / Math.max(1, total)));
    }
}
