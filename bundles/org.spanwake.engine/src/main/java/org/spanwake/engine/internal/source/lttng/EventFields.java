package org.spanwake.engine.internal.source.lttng;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.ctf.model.FieldClass;
import org.spanwake.engine.internal.model.syscalls.ArgumentText;

/**
 * Chooses which fields of an event class to decode, and finds their slots by name. If the contexts that name the thread
 * are wanted, they take the first slots.
 */
final class EventFields {
    static final int TID = 0;
    static final int PID = 1;
    static final int PROCNAME = 2;

    private static final int MAX_ELEMENTS = 16;
    private static final List<Field> CONTEXTS = List.of(
            Field.integer(EventClass.CONTEXT + "tid").optional(),
            Field.integer(EventClass.CONTEXT + "pid").optional(),
            Field.text(EventClass.CONTEXT + "procname").optional());

    private final List<Field> all;
    private final int firstOfPayload;

    /** Selects the wanted numbers, texts and arrays of the payload, but not the fields that hold an array's length. */
    EventFields(EventClass type, boolean withContexts, Predicate<String> wanted) {
        all = new ArrayList<>(withContexts ? CONTEXTS : List.of());
        firstOfPayload = all.size();
        for (FieldClass.Member member : type.payload().members()) {
            Field.Shape shape = Field.Shape.of(member.type());
            String name = member.name();
            if (shape != null && wanted.test(name) && !(name.startsWith("_") && name.endsWith("_length"))) {
                all.add(new Field(name, shape, false));
            }
        }
    }

    Field[] selection() {
        return all.toArray(Field[]::new);
    }

    /** The slot of a field, or -1. */
    int slot(String name, Field.Shape shape) {
        for (int slot = firstOfPayload; slot < all.size(); slot++) {
            if (all.get(slot).shape() == shape && name(slot).equals(name)) {
                return slot;
            }
        }
        return -1;
    }

    /** The slots of the payload's numbers and texts, apart from those with some names. */
    int[] scalars(Set<String> unwanted) {
        return IntStream.range(firstOfPayload, all.size())
                .filter(slot -> all.get(slot).shape() != Field.Shape.INTEGERS && !unwanted.contains(name(slot)))
                .toArray();
    }

    String name(int slot) {
        return all.get(slot).path();
    }

    boolean isText(int slot) {
        return all.get(slot).shape() == Field.Shape.TEXT;
    }

    /** Returns a reader of an integer field, which gives {@code fallback} for events that lack the field. */
    ToLongFunction<Event> integer(String name, long fallback) {
        int slot = slot(name, Field.Shape.INTEGER);
        return slot < 0 ? event -> fallback : event -> event.integer(slot, fallback);
    }

    /** Formats the payload for display, such as {@code dev=8, comm="sh"}. */
    String describe(Event event) {
        StringJoiner text = new StringJoiner(", ");
        for (int slot = firstOfPayload; slot < all.size(); slot++) {
            text.add(name(slot) + "="
                    + switch (all.get(slot).shape()) {
                        case INTEGER -> ArgumentText.show(name(slot), event.integer(slot));
                        case TEXT -> ArgumentText.quote(event.text(slot));
                        case INTEGERS -> elements(event, slot);
                    });
        }
        return text.toString();
    }

    private static String elements(Event event, int slot) {
        int length = event.length(slot);
        return "[" + join(event, slot, Math.min(MAX_ELEMENTS, length), 10, " ")
                + (length > MAX_ELEMENTS ? " ...]" : "]");
    }

    /** Formats the first {@code count} elements of an array. */
    static String join(Event event, int slot, int count, int radix, String separator) {
        return IntStream.range(0, count)
                .mapToObj(i -> Long.toString(event.element(slot, i), radix))
                .collect(Collectors.joining(separator));
    }
}
