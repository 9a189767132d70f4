package org.spanwake.engine.internal.source.spanfile;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.spanwake.engine.internal.io.JsonRecord;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.model.spans.SpanDetails.Kind;
import org.spanwake.engine.internal.model.spans.SpanDetails.Note;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;

/** Converts spans in the JSON of Jaeger's HTTP API, which its UI also saves. Times are microseconds. */
record JaegerRecords(IdParser ids, BadValues bad) {
    static final long MICROS = 1000;

    FileSpan span(JsonRecord record) {
        FileSpan span = ids.span(record, "traceID", "spanID");
        span.operation = bad.text(record, "operationName");
        span.start = bad.time(record, "startTime", MICROS);
        span.duration = bad.time(record, "duration", MICROS);
        span.processId = bad.text(record, "processID");
        setProcess(span, bad.object(record, "process"));
        setTags(span, tags(record, "tags"));
        span.logs = bad.each(record, "logs", this::log);
        setReferences(span, record);
        return span;
    }

    /**
     * Sets the parent and the links. Without a {@code parentSpanID}, the parent is the first CHILD_OF reference within
     * the trace, or else the first FOLLOWS_FROM one. The other references become links.
     */
    private void setReferences(FileSpan span, JsonRecord record) {
        span.parentId = ids.span(record.text("parentSpanID"));
        List<SpanLink> references = bad.each(
                record,
                "references",
                reference -> new SpanLink(
                        reference.has("traceID") ? ids.trace(reference.text("traceID")) : span.trace,
                        ids.span(reference.text("spanID")),
                        reference.text("refType")));
        if (span.parentId == 0) {
            span.parentId = references.stream()
                    .filter(reference -> reference.trace().low() == span.trace.low() && reference.span() != 0)
                    .min(Comparator.comparing(SpanLink::isFollowsFrom))
                    .map(SpanLink::span)
                    .orElse(0L);
        }
        SpanLink.setAll(span, references);
    }

    void setProcess(FileSpan span, JsonRecord process) {
        if (!process.node().isEmpty()) {
            span.setResource(tags(process, "tags"));
            span.service = bad.text(process, "serviceName");
        }
    }

    /** Sets a span's tags. Those in which OpenTracing gives the kind and the status go to the span's fields instead. */
    static void setTags(FileSpan span, List<Tag> tags) {
        String message = "";
        boolean failed = false;
        span.tags = new ArrayList<>();
        for (Tag tag : tags) {
            String value = tag.value().toString();
            switch (tag.key()) {
                case "span.kind" -> span.kind = Kind.parse(value);
                case "otel.status_code" -> failed |= value.equalsIgnoreCase("error");
                case "otel.status_description" -> message = value;
                case "error" -> {
                    failed |= !value.equalsIgnoreCase("false");
                    message = value.matches("(?i)true|false|") ? message : value;
                }
                default -> span.tags.add(tag);
            }
        }
        span.error = failed ? message : null;
    }

    private Note log(JsonRecord log) {
        List<Tag> fields = tags(log, "fields");
        Optional<Tag> event =
                fields.stream().filter(field -> field.key().equals("event")).findFirst();
        event.ifPresent(fields::remove);
        String name = event.map(tag -> tag.value().toString()).orElse("");
        return new Note(bad.time(log, "timestamp", MICROS), name, fields);
    }

    private List<Tag> tags(JsonRecord owner, String key) {
        return bad.each(owner, key, tag -> new Tag(tag.text("key"), value(tag)));
    }

    /** Reads a tag as its stated type. Jaeger writes an integer beyond 2^53 as a string, and 1.0 as an integer. */
    private static Object value(JsonRecord tag) {
        Object value = tag.value("value");
        return switch (tag.text("type")) {
            case "int64" -> value instanceof String ? tag.integerOrText("value") : value;
            case "float64" -> value instanceof Long whole ? (Object) whole.doubleValue() : value;
            default -> value;
        };
    }
}
