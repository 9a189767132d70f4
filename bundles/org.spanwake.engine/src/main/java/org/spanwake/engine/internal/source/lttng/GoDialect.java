package org.spanwake.engine.internal.source.lttng;

import java.util.function.Consumer;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.engine.internal.model.spans.SpanEvent;

/** Reads the tracepoints {@code start_span} and {@code end_span} of the patched Jaeger client for Go. */
final class GoDialect implements Dialect {
    private static final String START = "jaeger_ust:start_span";
    private static final String END = "jaeger_ust:end_span";
    private static final int TRACE_HIGH = SpanEvents.FIRST_FIELD;
    private static final int TRACE_LOW = TRACE_HIGH + 1;
    private static final int SPAN = TRACE_HIGH + 2;
    private static final int PARENT = TRACE_HIGH + 3;
    private static final int OPERATION = TRACE_HIGH + 4;
    private static final int SERVICE = TRACE_HIGH + 5;
    private static final int DURATION = TRACE_HIGH + 6;

    @Override
    public boolean reads(EventClass type) {
        return type.name().equals(START) || type.name().equals(END);
    }

    @Override
    public void bind(EventClass type, SpanEvents events) throws CtfException {
        boolean start = type.name().equals(START);
        // One published variant of the client has 64-bit trace ids and shorter field names.
        boolean shortIds = Field.integer("trace_id").isIn(type);
        Field high = Field.integer("trace_id_high");
        Field parent = Field.integer(Field.integer("parent_id").isIn(type) ? "parent_id" : "parent_span_id");
        Consumer<SpanEvent> sink = start ? events.sink::started : events.sink::ended;
        events.select(
                type,
                (event, span) -> sink.accept(read(event, span)),
                shortIds ? high.optional() : high,
                Field.integer(shortIds ? "trace_id" : "trace_id_low"),
                Field.integer("span_id"),
                start ? parent : parent.optional(),
                Field.text("op_name").optional(),
                Field.text("service_name").optional(),
                Field.integer("duration").optional());
    }

    private static SpanEvent read(Event event, SpanEvent span) {
        span.traceHigh = event.integer(TRACE_HIGH, 0);
        span.traceLow = event.integer(TRACE_LOW);
        span.spanId = event.integer(SPAN);
        span.parentId = event.integer(PARENT, 0);
        span.operation = event.has(OPERATION) ? event.text(OPERATION) : "";
        span.service = event.has(SERVICE) ? event.text(SERVICE) : "";
        span.duration = event.integer(DURATION, SpanEvent.ABSENT);
        span.mayMigrate = true;
        return span;
    }
}
