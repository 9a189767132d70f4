package org.spanwake.engine.internal.source;

import org.spanwake.engine.internal.model.spans.SpanEvent;

/** Receives the span events of one host, in order of time. */
public interface SpanSink extends GapSink {
    void started(SpanEvent event);

    void ended(SpanEvent event);

    /** The span became the current one on the event's thread. */
    void attached(SpanEvent event);

    /** No span is current on the event's thread any more. */
    void detached(SpanEvent event);

    void logged(SpanEvent event, String text);

    /** A log line in a format with no start or end events. Such a span lasts from its first line to its last. */
    void annotated(SpanEvent event, String text);

    /** The futexes in a range of the addresses of the event's process belong to a lock of its runtime. */
    void runtimeLock(SpanEvent event, long address, long length, String name);

    /** Takes the scheduling events of virtual threads, which come between the span events. */
    UserThreadSink virtualThreads();
}
