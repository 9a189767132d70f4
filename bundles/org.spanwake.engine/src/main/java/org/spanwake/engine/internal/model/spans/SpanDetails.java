package org.spanwake.engine.internal.model.spans;

import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What a span file says of a span besides its ids, names and times. A tag's value is a string, a boolean, a long, a
 * double, or a list or map of those.
 *
 * @param resource the tags of its process, without the service's name
 * @param error null unless the span failed; its message, which may be empty
 * @param follows whether its parent only caused it, and did not wait for it
 */
public record SpanDetails(
        Kind kind,
        List<Tag> tags,
        List<Tag> resource,
        List<Note> logs,
        List<Reference> links,
        @Nullable String error,
        boolean follows) {
    public static final SpanDetails NONE =
            new SpanDetails(Kind.UNSPECIFIED, List.of(), List.of(), List.of(), List.of(), null, false);

    /** Begins the key of each tag that an export of ours adds. */
    public static final String OWN_PREFIX = "spanwake.";

    /** The tag of a span that an export of ours made up from kernel events. */
    public static final String ADDED = OWN_PREFIX + "added";

    /** In the order of OTLP's numbers. */
    public enum Kind {
        UNSPECIFIED,
        INTERNAL,
        SERVER,
        CLIENT,
        PRODUCER,
        CONSUMER;

        /** From a number, or from a name such as client, SPAN_KIND_CLIENT or SpanKind.CLIENT. */
        public static Kind parse(String text) {
            String name = text.toUpperCase(Locale.ROOT);
            for (Kind kind : values()) {
                if (name.endsWith(kind.name()) || name.equals(Integer.toString(kind.ordinal()))) {
                    return kind;
                }
            }
            return UNSPECIFIED;
        }
    }

    public record Tag(String key, Object value) {}

    /** A log line, event or annotation. */
    public record Note(long time, String name, List<Tag> fields) {
        /** On one line. */
        public String text() {
            StringJoiner text = new StringJoiner(" ").add(name);
            fields.forEach(field -> text.add(field.key() + "=" + field.value()));
            return text.toString().strip();
        }
    }

    /** A span other than the parent that it is linked to. */
    public record Reference(TraceId trace, long span) {}
}
