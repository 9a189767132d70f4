package org.spanwake.engine.internal.sync;

import java.util.Arrays;
import org.spanwake.engine.internal.column.Timeline;

/** Which span each of a host's threads works for. */
public final class Ownership {
    private static final Timeline NOBODY = new Timeline(Spans.NONE, Spans.NONE);

    private final Timeline[] byThread;

    Ownership(int threadCount) {
        byThread = new Timeline[threadCount];
        Arrays.fill(byThread, NOBODY);
    }

    void set(int thread, Timeline owners) {
        byThread[thread] = owners;
    }

    /** Columns: the innermost open span, and the one around it; either may be {@link Spans#NONE}. */
    public Timeline of(int thread) {
        return byThread[thread];
    }
}
