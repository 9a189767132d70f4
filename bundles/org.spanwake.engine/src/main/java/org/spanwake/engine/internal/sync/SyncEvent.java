package org.spanwake.engine.internal.sync;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.model.EventClass;

/** An event about a span, whatever its dialect. One object is filled anew for each event. */
final class SyncEvent {
    /** Stands for a thread id, a namespace or a duration that the event does not have. */
    static final int ABSENT = -1;

    private static final Field[] CONTEXTS = {
        Field.integer(EventClass.CONTEXT + "vtid").optional(),
        Field.integer(EventClass.CONTEXT + "pid_ns").optional(),
        Field.text(EventClass.CONTEXT + "procname").optional(),
        Field.integer(EventClass.CONTEXT + "vpid").optional()
    };

    /** The slot of the first field after the contexts. */
    static final int FIRST_FIELD = CONTEXTS.length;

    long time;
    int cpu;
    int vtid = ABSENT;
    int vpid = ABSENT;
    long pidNamespace = ABSENT;
    private @Nullable Event source;
    long traceHigh;
    long traceLow;
    long spanId;
    long parentId;
    long duration = ABSENT;
    String operation = "";
    String service = "";
    boolean failed;

    /** Whether its dialect has attach events, by which a span can be followed to another thread. */
    boolean movable;

    /** Whether its thread is a virtual one, which may leave its carrier unannounced. */
    boolean virtual;

    /** The contexts, then a dialect's own fields. */
    static Field[] withContexts(Field... fields) {
        return Stream.concat(Stream.of(CONTEXTS), Stream.of(fields)).toArray(Field[]::new);
    }

    static boolean hasThreadContext(EventClass type) {
        return CONTEXTS[0].isIn(type);
    }

    void reset(Event event) {
        time = event.time();
        cpu = event.cpu();
        vtid = (int) event.integer(0, ABSENT);
        pidNamespace = event.integer(1, ABSENT);
        source = event;
        vpid = (int) event.integer(3, ABSENT);
        failed = false;
        movable = false;
        virtual = false;
        traceHigh = 0;
        parentId = 0;
        duration = ABSENT;
        operation = "";
        service = "";
    }

    /** Seldom needed, and so not decoded before. */
    String threadName() {
        return source != null && source.has(2) ? source.text(2) : "";
    }
}
