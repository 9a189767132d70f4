package org.spanwake.engine.internal.calls;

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

/** The plain fields of an event class, selected in one list after the contexts that tell its thread. */
final class Fields {
    static final int TID = 0;
    static final int PID = 1;
    static final int PROCNAME = 2;

    private static final int MAX_ELEMENTS = 16;
    private static final Set<String> AMOUNTS =
            Set.of("count", "size", "len", "length", "offset", "pos", "pos_l", "nbytes", "sector");

    private final List<Field> all = new ArrayList<>(List.of(
            Field.integer(EventClass.CONTEXT + "tid").optional(),
            Field.integer(EventClass.CONTEXT + "pid").optional(),
            Field.text(EventClass.CONTEXT + "procname").optional()));

    /** Takes those that are wanted, but not the lengths of sequences. */
    Fields(EventClass type, Predicate<String> wanted) {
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
        return all.indexOf(new Field(name, shape, false));
    }

    /** The slots of the payload's numbers and texts. */
    int[] scalars() {
        return IntStream.range(PROCNAME + 1, all.size())
                .filter(slot -> all.get(slot).shape() != Field.Shape.INTEGERS)
                .toArray();
    }

    String name(int slot) {
        return all.get(slot).path();
    }

    boolean isText(int slot) {
        return all.get(slot).shape() == Field.Shape.TEXT;
    }

    ToLongFunction<Event> integer(String name, long fallback) {
        int slot = slot(name, Field.Shape.INTEGER);
        return slot < 0 ? event -> fallback : event -> event.integer(slot, fallback);
    }

    /** Such as {@code dev=8, comm="sh"}. */
    String describe(Event event) {
        StringJoiner text = new StringJoiner(", ");
        for (int slot = PROCNAME + 1; slot < all.size(); slot++) {
            text.add(name(slot) + "="
                    + switch (all.get(slot).shape()) {
                        case INTEGER -> show(name(slot), event.integer(slot));
                        case TEXT -> quote(event.text(slot));
                        case INTEGERS -> elements(event, slot);
                    });
        }
        return text.toString();
    }

    private static String elements(Event event, int slot) {
        return IntStream.range(0, Math.min(MAX_ELEMENTS, event.length(slot)))
                .mapToObj(i -> Long.toString(event.element(slot, i)))
                .collect(Collectors.joining(" ", "[", event.length(slot) > MAX_ELEMENTS ? " ...]" : "]"));
    }

    static String quote(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    /** Flags and addresses in hex, modes in octal, and all else in decimal. */
    static String show(String name, long value) {
        if (name.endsWith("dfd") && (int) value == Descriptors.AT_FDCWD) {
            return "AT_FDCWD";
        } else if (name.endsWith("fd")) {
            return Integer.toString((int) value);
        } else if (value != 0 && name.equals("mode")) {
            return "0" + Long.toOctalString(value);
        }
        boolean address = value != (int) value && !AMOUNTS.contains(name);
        return address || (value != 0 && name.equals("flags")) ? "0x" + Long.toHexString(value) : Long.toString(value);
    }
}
