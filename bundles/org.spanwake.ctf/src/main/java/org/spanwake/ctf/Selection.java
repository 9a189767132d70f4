package org.spanwake.ctf;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.ctf.model.FieldClass;

/** Tells a reader which events to pass to handlers, and which of their fields to decode. All else is skipped. */
public final class Selection {
    /** One selected event class with its handler and fields. An empty path stands for a field that it lacks. */
    record Entry(int number, Consumer<Event> handler, List<String> paths, FieldClass[] types) {}

    private final Map<EventClass, Entry> entries = new IdentityHashMap<>();
    private final List<Entry> byNumber = new ArrayList<>();

    /**
     * Selects the events of a class for a handler. A field's slot in the {@link Event} is its index in {@code fields}.
     *
     * @throws CtfException if the class lacks a required field
     */
    public void add(CtfTrace trace, EventClass type, Consumer<Event> handler, Field... fields) throws CtfException {
        List<String> paths = new ArrayList<>();
        List<FieldClass> types = new ArrayList<>();
        for (Field field : fields) {
            FieldClass found = type.field(field.path());
            boolean present = Field.Shape.of(found) == field.shape();
            if (!present && field.required()) {
                throw new CtfException(
                        trace.metadataFile(),
                        "the event " + type.name() + " has no "
                                + field.shape().name().toLowerCase(Locale.ROOT) + " field '" + field.path()
                                + "'. Record with a stock tracer and tracepoint provider.");
            }
            paths.add(present ? field.path() : "");
            types.add(requireNonNullElse(found, FieldClass.Struct.EMPTY));
        }
        Entry entry = new Entry(byNumber.size(), handler, paths, types.toArray(FieldClass[]::new));
        byNumber.add(entry);
        entries.put(type, entry);
    }

    @Nullable
    Entry entry(EventClass type) {
        return entries.get(type);
    }

    Entry[] byNumber() {
        return byNumber.toArray(Entry[]::new);
    }
}
