package org.spanwake.engine.internal.kernel;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.Selection;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.EventClass;

/** Selects a kernel trace's events by name, and tells each handler which CPU its event is from. */
final class EventBinder {
    /** Takes an event whose fields are in the slots that were asked for. */
    @FunctionalInterface
    interface Handler {
        void handle(Event event, Cpu cpu);
    }

    private final CtfTrace trace;
    private final KernelHistory history;
    private final Scheduler scheduler;
    private final Selection selection = new Selection();
    private final Map<String, List<EventClass>> classes;

    /** The scheduler hears the time of every selected event before its handler does. */
    EventBinder(CtfTrace trace, KernelHistory history, Scheduler scheduler) {
        this.scheduler = scheduler;
        this.trace = trace;
        this.history = history;
        classes = trace.metadata().events().stream().collect(Collectors.groupingBy(EventClass::name));
    }

    Selection selection() {
        return selection;
    }

    Set<String> names() {
        return classes.keySet();
    }

    /** For events whose meaning depends on those before them. They are dropped while their CPU loses events. */
    void on(String name, Handler handler, Field... fields) throws CtfException {
        bind(name, new Located(handler, false), fields);
    }

    /** For events that state a fact by themselves. */
    void always(String name, Handler handler, Field... fields) throws CtfException {
        bind(name, new Located(handler, true), fields);
    }

    private void bind(String name, Located handler, Field... fields) throws CtfException {
        for (EventClass type : classes.getOrDefault(name, List.of())) {
            selection.add(trace, type, handler, fields);
        }
    }

    private final class Located implements Consumer<Event> {
        private final Handler handler;
        private final boolean always;

        Located(Handler handler, boolean always) {
            this.handler = handler;
            this.always = always;
        }

        @Override
        public void accept(Event event) {
            scheduler.traced(event.time());
            Cpu cpu = history.cpu(Math.max(0, event.cpu()));
            if (always || event.time() >= cpu.soundFrom) {
                handler.handle(event, cpu);
            }
        }
    }
}
