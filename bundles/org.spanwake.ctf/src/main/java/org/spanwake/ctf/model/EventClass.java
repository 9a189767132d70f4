package org.spanwake.ctf.model;

import org.jspecify.annotations.Nullable;

/**
 * The declaration of one kind of event: its name and fields. Compared by identity, because two traces may declare the
 * same name with different fields.
 */
public final class EventClass {
    /** Marks a field's path as that of a context field, as in LTTng's filter expressions. */
    public static final String CONTEXT = "$ctx.";

    private final long id;
    private final String name;
    private final FieldClass.Struct commonContext;
    private final FieldClass.Struct specificContext;
    private final FieldClass.Struct payload;

    public EventClass(
            long id,
            String name,
            FieldClass.Struct commonContext,
            FieldClass.Struct specificContext,
            FieldClass.Struct payload) {
        this.id = id;
        this.name = name;
        this.commonContext = commonContext;
        this.specificContext = specificContext;
        this.payload = payload;
    }

    public long id() {
        return id;
    }

    public String name() {
        return name;
    }

    public FieldClass.Struct commonContext() {
        return commonContext;
    }

    public FieldClass.Struct specificContext() {
        return specificContext;
    }

    public FieldClass.Struct payload() {
        return payload;
    }

    /** The field at a path of member and option names joined by dots, or null. */
    public @Nullable FieldClass field(String path) {
        if (!path.startsWith(CONTEXT)) {
            return find(payload, path);
        }
        String inside = path.substring(CONTEXT.length());
        FieldClass specific = find(specificContext, inside);
        return specific != null ? specific : find(commonContext, inside);
    }

    private static @Nullable FieldClass find(FieldClass root, String path) {
        FieldClass at = root;
        for (String step : path.split("\\.")) {
            at = child(at, step);
            if (at == null) {
                return null;
            }
        }
        return at;
    }

    private static @Nullable FieldClass child(FieldClass parent, String name) {
        if (parent instanceof FieldClass.Struct struct) {
            for (FieldClass.Member member : struct.members()) {
                if (member.name().equals(name)) {
                    return member.type();
                }
            }
        } else if (parent instanceof FieldClass.Variant variant) {
            for (FieldClass.Option option : variant.options()) {
                if (option.name().equals(name)) {
                    return option.type();
                }
            }
        }
        return null;
    }
}
