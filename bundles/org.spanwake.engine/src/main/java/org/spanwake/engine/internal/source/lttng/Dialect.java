package org.spanwake.engine.internal.source.lttng;

import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.EventClass;

/** A way of writing sync events. To add one, implement this and list it in {@link SpanEvents}. */
interface Dialect {
    boolean reads(EventClass type);

    /** Selects a class that this dialect reads, so that its events reach the sink. */
    void bind(EventClass type, SpanEvents events) throws CtfException;
}
