package org.spanwake.engine.internal.ftrace;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.io.InputException;

/**
 * The layout of one kind of event, from its {@code format} file in tracefs.
 *
 * @param system its folder below {@code events}; for a probe, the probe's group
 * @param fields without those that all events share
 */
public record EventFormat(String system, String name, int id, List<Field> fields) {
    private static final Pattern HEAD = Pattern.compile("name: ([\\w-]{1,200})\\nID: (\\d{1,5})\\n");
    private static final Pattern FIELD = Pattern.compile("field:([^;\\n]{1,200}) (\\w{1,200})(\\[[^;\\n]{0,200}])?;"
            + "\\s*offset:(\\d{1,5});\\s*size:(\\d{1,5});(\\s*signed:1)?");

    /** @param type in C; it ends with brackets for an array */
    record Field(String name, String type, int offset, int size, boolean signed) {
        /** Whether the field is a word that says where in the event its data is. */
        boolean isLocator() {
            return size == Integer.BYTES && (type.startsWith("__data_loc") || isRelativeLocator());
        }

        boolean isRelativeLocator() {
            return type.startsWith("__rel_loc");
        }

        boolean isText() {
            return type.matches("(__\\w+_loc |const )*char ?\\[.*");
        }

        boolean isNumber() {
            return !type.endsWith("]") && !isLocator() && size <= Long.BYTES && Integer.bitCount(size) == 1;
        }
    }

    public static EventFormat parse(String system, String text) throws InputException {
        Matcher head = HEAD.matcher(text);
        if (!head.lookingAt()) {
            throw new InputException("the format of an event in " + system + " has no name or no id");
        }
        List<Field> fields = new ArrayList<>();
        for (Matcher field = FIELD.matcher(text); field.find(); ) {
            String name = field.group(2);
            if (!name.startsWith("common_") && fields.stream().noneMatch(other -> other.name.equals(name))) {
                fields.add(new Field(
                        name,
                        field.group(1).strip() + (field.group(3) == null ? "" : "[]"),
                        Integer.parseInt(field.group(4)),
                        Integer.parseInt(field.group(5)),
                        field.group(6) != null));
            }
        }
        return new EventFormat(system, head.group(1), Integer.parseInt(head.group(2)), List.copyOf(fields));
    }

    @Nullable
    Field field(String wanted) {
        return fields.stream()
                .filter(field -> field.name.equals(wanted))
                .findFirst()
                .orElse(null);
    }
}
