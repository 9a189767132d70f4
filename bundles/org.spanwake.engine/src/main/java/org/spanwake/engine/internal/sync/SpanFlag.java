package org.spanwake.engine.internal.sync;

/** What is amiss with a span. */
public enum SpanFlag {
    /** Its start event is not in the recording. */
    NO_START,
    /** Its end event is not in the recording. */
    NO_END,
    /** It is not known which thread worked for it. */
    NO_THREAD,
    /** Events were lost during it, on its host or on its path. */
    LOST_EVENTS
}
