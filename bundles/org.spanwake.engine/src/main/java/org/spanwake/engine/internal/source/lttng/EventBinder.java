package org.spanwake.engine.internal.source.lttng;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.Selection;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.engine.internal.source.KernelSink;

/** Registers handlers for kernel events by name. A field's slot is its index in the list given with the handler. */
final class EventBinder {
    final Selection selection = new Selection();
    private final CtfTrace trace;
    private final @Nullable KernelSink sink;
    private final Map<String, List<EventClass>> classes;

    /** If there is a sink, it is advanced to each event before that event's handler runs. */
    EventBinder(CtfTrace trace, @Nullable KernelSink sink) {
        this.trace = trace;
        this.sink = sink;
        classes = trace.metadata().events().stream().collect(Collectors.groupingBy(EventClass::name));
    }

    Set<String> names() {
        return classes.keySet();
    }

    List<EventClass> classes() {
        return trace.metadata().events();
    }

    List<EventClass> classes(String name) {
        return classes.getOrDefault(name, List.of());
    }

    /** Handles events whose meaning depends on earlier ones. They are dropped while their CPU is losing events. */
    void on(String name, Consumer<Event> handler, Field... fields) throws CtfException {
        for (EventClass type : classes(name)) {
            bind(type, false, handler, fields);
        }
    }

    /** Handles events that do not depend on earlier ones, even while their CPU is losing events. */
    void always(String name, Consumer<Event> handler, Field... fields) throws CtfException {
        for (EventClass type : classes(name)) {
            bind(type, true, handler, fields);
        }
    }

    void bind(EventClass type, boolean always, Consumer<Event> handler, Field... fields) throws CtfException {
        selection.add(trace, type, sink == null ? handler : new Advancing(sink, always, handler), fields);
    }

    private record Advancing(KernelSink sink, boolean always, Consumer<Event> handler) implements Consumer<Event> {
        @Override
        public void accept(Event event) {
            if (sink.advance(event.time(), Math.max(0, event.cpu())) || always) {
                handler.accept(event);
            }
        }
    }
}
