package org.spanwake.engine.internal.source.lttng;

import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.EventClass;

/** Reads the sync events of one kind of tracing client. To add one, list it in {@code SpanEvents.DIALECTS}. */
interface Dialect {
    boolean reads(EventClass type);

    /** Registers a handler for an event class that this dialect reads, so that its events reach the sink. */
    void bind(EventClass type, SpanEvents events) throws CtfException;
}
