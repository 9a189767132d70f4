package org.spanwake.engine.internal.source;

import org.spanwake.engine.internal.model.UnknownReason;

/** Receives the intervals in which a trace lacks events. */
public interface GapSink {
    /** The events of a CPU are missing between two times: they were lost, or its trace had not begun or had ended. */
    void gap(int cpu, long from, long to, UnknownReason reason);

    /** A CPU's events begin at a time, with the first packet that was ever written for it. */
    default void began(int cpu, long time) {
        gap(cpu, Long.MIN_VALUE, time, UnknownReason.BEFORE_TRACE);
    }
}
