package org.spanwake.engine.internal.source.lttng;

import org.spanwake.ctf.Field;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.EventClass;

/**
 * Reads BlkKin's {@code zipkin:*} tracepoints, which Ceph emits. They only annotate spans. Nothing marks a span's start
 * or end, so it lasts from its first annotation to its last.
 */
final class BlkKinDialect implements Dialect {
    private static final int TRACE = SpanEvents.FIRST_FIELD;
    private static final int SPAN = TRACE + 1;
    private static final int PARENT = TRACE + 2;
    private static final int OPERATION = TRACE + 3;
    private static final int SERVICE = TRACE + 4;
    private static final int LABEL = TRACE + 5;
    private static final int VALUE = TRACE + 6;

    @Override
    public boolean reads(EventClass type) {
        return type.name().equals("zipkin:timestamp") || type.name().startsWith("zipkin:keyval");
    }

    @Override
    public void bind(EventClass type, SpanEvents events) throws CtfException {
        boolean timestamp = type.name().equals("zipkin:timestamp");
        boolean integer = type.name().equals("zipkin:keyval_integer");
        events.select(
                type,
                (event, span) -> {
                    span.traceLow = event.integer(TRACE);
                    span.spanId = event.integer(SPAN);
                    span.parentId = event.integer(PARENT);
                    span.operation = event.text(OPERATION);
                    span.service = event.text(SERVICE);
                    String value = timestamp ? "" : "=" + (integer ? event.integer(VALUE) : event.text(VALUE));
                    events.sink.annotated(span, event.text(LABEL) + value);
                },
                Field.integer("trace_id"),
                Field.integer("span_id"),
                Field.integer("parent_span_id"),
                Field.text("trace_name"),
                Field.text("service_name"),
                Field.text(timestamp ? "event" : "key"),
                integer ? Field.integer("val") : Field.text("val").optional());
    }
}
