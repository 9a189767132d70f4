package org.spanwake.engine.internal.source.lttng;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.Selection;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.spans.SpanEvent;
import org.spanwake.engine.internal.source.SpanSink;

/** Reads the events of a user-space trace that are about spans. It hands each class of events to its dialect. */
final class SpanEvents {
    static final Field VTID = Field.integer(EventClass.CONTEXT + "vtid").optional();
    private static final List<Field> CONTEXTS = List.of(
            VTID,
            Field.integer(EventClass.CONTEXT + "pid_ns").optional(),
            Field.text(EventClass.CONTEXT + "procname").optional(),
            Field.integer(EventClass.CONTEXT + "vpid").optional(),
            Field.integer(EventClass.CONTEXT + "host_pid").optional(),
            Field.integer(EventClass.CONTEXT + "host_tid").optional());

    /** The slot of a dialect's first field, after the contexts. */
    static final int FIRST_FIELD = CONTEXTS.size();

    private static final List<Dialect> DIALECTS = List.of(new GoDialect(), new LogDialect(), new BlkKinDialect());

    final SpanSink sink;
    final Counters counters;
    private final CtfTrace trace;
    private final Selection selection;
    private final SpanEvent span = new SpanEvent();
    private @Nullable Event current;

    SpanEvents(CtfTrace trace, Selection selection, SpanSink sink, Counters counters) {
        this.trace = trace;
        this.selection = selection;
        this.sink = sink;
        this.counters = counters;
        span.threadName = () -> current != null && current.has(2) ? current.text(2) : "";
    }

    /** The classes of a trace's events that some dialect reads. */
    static Stream<EventClass> in(CtfTrace trace) {
        return trace.metadata().events().stream()
                .filter(type -> DIALECTS.stream().anyMatch(dialect -> dialect.reads(type)));
    }

    void bind() throws CtfException {
        for (EventClass type : trace.metadata().events()) {
            for (Dialect dialect : DIALECTS) {
                if (dialect.reads(type)) {
                    dialect.bind(type, this);
                }
            }
        }
    }

    /** Registers a dialect's handler. It is given a span event in which only the time and the thread are filled in. */
    void select(EventClass type, BiConsumer<Event, SpanEvent> handler, Field... fields) throws CtfException {
        Field[] all = Stream.concat(CONTEXTS.stream(), Stream.of(fields)).toArray(Field[]::new);
        selection.add(trace, type, event -> handler.accept(event, resetSpan(event)), all);
    }

    private SpanEvent resetSpan(Event event) {
        current = event;
        span.clear();
        span.time = event.time();
        // Events from rings have the host's ids. Their streams are numbered by ring, and not by CPU.
        span.cpu = event.has(4) ? SpanEvent.ABSENT : event.cpu();
        span.hostPid = (int) event.integer(4, SpanEvent.ABSENT);
        span.hostTid = (int) event.integer(5, SpanEvent.ABSENT);
        span.vtid = (int) event.integer(0, SpanEvent.ABSENT);
        span.pidNamespace = event.integer(1, SpanEvent.ABSENT);
        span.vpid = (int) event.integer(3, SpanEvent.ABSENT);
        return span;
    }
}
