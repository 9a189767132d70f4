package org.spanwake.engine.internal.source.lttng;

import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.LttngCommands;
import org.spanwake.engine.internal.model.spans.SpanEvent;

/** Reads the events of LTTng's java.util.logging agent. The logger's name tells the format of the message. */
final class LogDialect implements Dialect {

    private static final String OUR_LOGGERS = "org.spanwake.sync.";
    private static final int MESSAGE = SpanEvents.FIRST_FIELD;
    private static final int LOGGER = MESSAGE + 1;
    private static final int METHOD = MESSAGE + 2;
    private static final int CLASS = MESSAGE + 3;
    private static final int NANOS = MESSAGE + 4;

    @Override
    public boolean reads(EventClass type) {
        // Tracers before 2.6 had one event for the kernel's domain and one for users.
        return type.name().startsWith("lttng_jul:");
    }

    @Override
    public void bind(EventClass type, SpanEvents events) throws CtfException {
        Field className = Field.text("class_name").optional();
        Field[] fields = {
            Field.text("msg"),
            Field.text("logger_name"),
            Field.text("method_name"),
            className,
            Field.integer("long_millis").optional()
        };
        Message message = new Message(MESSAGE);
        events.select(type, (event, span) -> read(event, message, span, events), fields);
    }

    private static void read(Event event, Message message, SpanEvent span, SpanEvents events) {
        String logger = event.text(LOGGER);
        if (logger.equals(LttngCommands.SYNC_LOGGER)) {
            String service = event.has(CLASS) ? event.text(CLASS) : "";
            span.age = Math.max(0, event.integer(NANOS, 0));
            SpanwakeDialect.read(event.text(METHOD), service, message.of(event), span, events);
        } else if (logger.equals(LttngCommands.JAEGER_LOGGER)) {
            JavaDialect.read(event.text(METHOD), event.text(MESSAGE), span, events);
        } else if (logger.startsWith(OUR_LOGGERS)) {
            events.counters.raise(Counter.NEWER_SYNC_EVENTS);
        }
    }
}
