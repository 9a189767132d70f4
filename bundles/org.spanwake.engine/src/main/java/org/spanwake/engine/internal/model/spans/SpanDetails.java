package org.spanwake.engine.internal.model.spans;

import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.text.Words;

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

    /** The prefix of the key of each tag that our exports add. */
    public static final String OWN_PREFIX = "spanwake.";

    /** The tag that marks a span which one of our exports made from kernel events. */
    public static final String ADDED = OWN_PREFIX + "added";

    /** The attribute of an OTLP link that holds OpenTracing's type of reference. */
    public static final String REFERENCE_TYPE = "opentracing.ref_type";

    public static final String FOLLOWS_FROM = "follows_from";

    /** Its tags as Jaeger shows them: with its kind, its failure and the tags of its process. */
    public Stream<Tag> allTags() {
        return Stream.of(
                        kind == Kind.UNSPECIFIED ? List.<Tag>of() : List.of(new Tag("span.kind", Words.id(kind))),
                        error == null ? List.<Tag>of() : List.of(new Tag("error", true)),
                        tags,
                        resource)
                .flatMap(List::stream)
                .distinct();
    }

    /** A span's role in a call. Each ordinal is OTLP's number for that kind. */
    public enum Kind {
        UNSPECIFIED,
        INTERNAL,
        SERVER,
        CLIENT,
        PRODUCER,
        CONSUMER;

        /** Parses OTLP's number, or a name such as client, SPAN_KIND_CLIENT or SpanKind.CLIENT. */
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
        /** Its name and fields on one line. */
        public String text() {
            StringJoiner text = new StringJoiner(" ").add(name);
            fields.forEach(field -> text.add(field.key() + "=" + field.value()));
            return text.toString().strip();
        }
    }

    /** A link to a span other than the parent. */
    public record Reference(TraceId trace, long span) {}
}
