package org.spanwake.engine.internal.sync;

import java.util.List;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.Selection;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.EventClass;

/** The dialects that go through LTTng's java.util.logging agent. They share one event, and differ by logger. */
final class LogDialect implements Dialect {
    /** The messages of one logger. */
    interface Messages {
        String logger();

        void read(String method, String className, String message, SyncEvent sync, SpanCollector spans);
    }

    private static final List<Messages> ALL = List.of(new SpanwakeDialect(), new JavaDialect());
    private static final String OUR_LOGGERS = "org.spanwake.sync.";
    private static final int MESSAGE = SyncEvent.FIRST_FIELD;
    private static final int LOGGER = MESSAGE + 1;
    private static final int METHOD = MESSAGE + 2;
    private static final int CLASS = MESSAGE + 3;

    @Override
    public boolean reads(EventClass type) {
        // Tracers before 2.6 had one event for the kernel's domain and one for users.
        return type.name().startsWith("lttng_jul:");
    }

    @Override
    public void bind(CtfTrace trace, EventClass type, Selection selection, SpanCollector spans) throws CtfException {
        SyncEvent sync = new SyncEvent();
        selection.add(
                trace,
                type,
                event -> read(event, sync, spans),
                SyncEvent.withContexts(
                        Field.text("msg"),
                        Field.text("logger_name"),
                        Field.text("method_name"),
                        Field.text("class_name").optional()));
    }

    private static void read(Event event, SyncEvent sync, SpanCollector spans) {
        String logger = event.text(LOGGER);
        for (Messages messages : ALL) {
            if (messages.logger().equals(logger)) {
                sync.reset(event);
                messages.read(
                        event.text(METHOD),
                        event.has(CLASS) ? event.text(CLASS) : "",
                        event.text(MESSAGE),
                        sync,
                        spans);
                return;
            }
        }
        if (logger.startsWith(OUR_LOGGERS)) {
            spans.tooNew();
        }
    }
}
