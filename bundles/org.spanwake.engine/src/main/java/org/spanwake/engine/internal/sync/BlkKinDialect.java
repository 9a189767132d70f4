package org.spanwake.engine.internal.sync;

import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.Selection;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.EventClass;

/**
 * BlkKin's {@code zipkin:*} tracepoints, which Ceph emits. They annotate a span, and nothing marks its start or end, so
 * it lasts from its first annotation to its last.
 */
final class BlkKinDialect implements Dialect {
    private static final int TRACE = SyncEvent.FIRST_FIELD;
    private static final int SPAN = TRACE + 1;
    private static final int PARENT = TRACE + 2;
    private static final int OPERATION = TRACE + 3;
    private static final int SERVICE = TRACE + 4;
    private static final int LABEL = TRACE + 5;
    private static final int VALUE = TRACE + 6;

    static boolean isBlkKin(EventClass type) {
        return type.name().equals("zipkin:timestamp") || type.name().startsWith("zipkin:keyval");
    }

    @Override
    public boolean reads(EventClass type) {
        return isBlkKin(type);
    }

    @Override
    public void bind(CtfTrace trace, EventClass type, Selection selection, SpanCollector spans) throws CtfException {
        boolean timestamp = type.name().equals("zipkin:timestamp");
        boolean integer = type.name().equals("zipkin:keyval_integer");
        SyncEvent sync = new SyncEvent();
        selection.add(
                trace,
                type,
                event -> {
                    sync.reset(event);
                    sync.traceLow = event.integer(TRACE);
                    sync.spanId = event.integer(SPAN);
                    sync.parentId = event.integer(PARENT);
                    sync.operation = event.text(OPERATION);
                    sync.service = event.text(SERVICE);
                    String value = timestamp ? "" : "=" + (integer ? event.integer(VALUE) : event.text(VALUE));
                    spans.annotated(sync, event.text(LABEL) + value);
                },
                SyncEvent.withContexts(
                        Field.integer("trace_id"),
                        Field.integer("span_id"),
                        Field.integer("parent_span_id"),
                        Field.text("trace_name"),
                        Field.text("service_name"),
                        Field.text(timestamp ? "event" : "key"),
                        integer ? Field.integer("val") : Field.text("val").optional()));
    }
}
