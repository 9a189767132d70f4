package org.spanwake.engine.internal.sync;

/** The changes that span files make to the spans of a recording, once its events have been read. */
public record SpanEditor(Spans spans) {
    /** For a host that was not traced. */
    public static Ownership noThreads() {
        return new Ownership(0);
    }

    /** Adds a span that no sync event names. */
    public int add(int host, TraceId trace, long id, long start, long end) {
        SyncEvent event = new SyncEvent();
        event.traceHigh = trace.high();
        event.traceLow = trace.low();
        event.spanId = id;
        event.time = start;
        int span = spans.add(host, event, Spans.NONE);
        spans.ends.set(span, end);

        return span;
    }

    /** An empty name changes nothing. */
    public void name(int span, String service, String operation) {
        if (!service.isEmpty()) {
            spans.services.set(span, spans.names.id(service));
        }
        if (!operation.isEmpty()) {
            spans.operations.set(span, spans.names.id(operation));
        }
    }

    public void setParent(int span, long parentId) {
        spans.parentIds.set(span, parentId);
    }

    public void flag(int span, SpanFlag flag) {
        spans.flag(span, flag, true);
    }

    public void log(int span, long time, String text) {
        spans.log(span, time, text);
    }
}
