package org.spanwake.engine.internal.sync;

import java.util.List;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.Selection;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.EventClass;

/** A way of writing sync events. To add one, implement this and list it in {@link #ALL}. */
interface Dialect {
    List<Dialect> ALL = List.of(new GoDialect(), new LogDialect(), new BlkKinDialect());

    boolean reads(EventClass type);

    /** Selects a class that this dialect reads, so that its events reach the collector. */
    void bind(CtfTrace trace, EventClass type, Selection selection, SpanCollector spans) throws CtfException;
}
