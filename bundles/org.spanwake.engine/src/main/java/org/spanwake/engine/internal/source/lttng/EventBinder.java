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

/**
 * Selects the events of a kernel trace by name. A handler finds its fields in the slots of the order they were given
 * in.
 */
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

    /** For events whose meaning depends on those before them. They are dropped while their CPU loses events. */
    void on(String name, Consumer<Event> handler, Field... fields) throws CtfException {
        for (EventClass type : classes.getOrDefault(name, List.of())) {
            bind(type, false, handler, fields);
        }
    }

    /** For events that are true by themselves. */
    void always(String name, Consumer<Event> handler, Field... fields) throws CtfException {
        for (EventClass type : classes.getOrDefault(name, List.of())) {
            bind(type, true, handler, fields);
        }
    }

    /** Selects the two events around an interval, or neither: without its end, the interval would never close. */
    void pair(String begin, Consumer<Event> onBegin, String end, Consumer<Event> onEnd, Field... fields)
            throws CtfException {
        if (classes.containsKey(end)) {
            on(begin, onBegin, fields);
            on(end, onEnd);
        }
    }

    void bind(EventClass type, boolean always, Consumer<Event> handler, Field... fields) throws CtfException {
        selection.add(
                trace,
                type,
                event -> {
                    if (sink == null || sink.advance(event.time(), Math.max(0, event.cpu())) || always) {
                        handler.accept(event);
                    }
                },
                fields);
    }
}
