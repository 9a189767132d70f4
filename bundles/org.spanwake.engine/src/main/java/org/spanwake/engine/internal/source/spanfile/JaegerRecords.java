package org.spanwake.engine.internal.source.spanfile;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.spanwake.engine.internal.io.BadRecordException;
import org.spanwake.engine.internal.io.JsonRecord;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.model.spans.SpanDetails.Kind;
import org.spanwake.engine.internal.model.spans.SpanDetails.Note;
import org.spanwake.engine.internal.model.spans.SpanDetails.Reference;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;
import org.spanwake.engine.internal.model.spans.TraceId;

/** Converts spans in the JSON of Jaeger's HTTP API, which its UI also saves. Times are microseconds. */
final class JaegerRecords {
    static final long MICROS = 1000;

    private JaegerRecords() {}

    static FileSpan span(JsonRecord record, IdParser ids) {
        FileSpan span = ids.span(record, "traceID", "spanID");
        span.operation = record.text("operationName");
        span.start = record.time("startTime", MICROS);
        span.duration = record.time("duration", MICROS);
        if (span.start == FileSpan.NO_TIME) {
            throw new BadRecordException("it has no startTime");
        }
        span.processId = record.text("processID");
        setProcess(span, record.object("process"));
        setTags(span, tags(record, "tags"));
        span.logs = record.objects("logs", JaegerRecords::log);
        setReferences(span, record, ids);
        return span;
    }

    /**
     * Sets the parent and the links. Without a {@code parentSpanID}, the parent is the first CHILD_OF reference within
     * the trace, or else the first FOLLOWS_FROM one. The other references become links.
     */
    private static void setReferences(FileSpan span, JsonRecord record, IdParser ids) {
        span.parentId = ids.span(record.text("parentSpanID"));
        List<JsonRecord> references = new ArrayList<>(record.objects("references"));
        references.sort(Comparator.comparing(JaegerRecords::isFollowsFrom));
        span.links = new ArrayList<>();
        for (JsonRecord reference : references) {
            TraceId trace = reference.has("traceID") ? ids.trace(reference.text("traceID")) : span.trace;
            long target = ids.span(reference.text("spanID"));
            if (trace.low() == span.trace.low() && (span.parentId == 0 || span.parentId == target)) {
                span.follows = span.parentId == 0 ? isFollowsFrom(reference) : span.follows;
                span.parentId = target;
            } else if (target != 0) {
                span.links.add(new Reference(trace, target));
            }
        }
    }

    private static boolean isFollowsFrom(JsonRecord reference) {
        return reference.text("refType").equalsIgnoreCase("FOLLOWS_FROM");
    }

    static void setProcess(FileSpan span, JsonRecord process) {
        if (!process.node().isEmpty()) {
            span.setResource(tags(process, "tags"));
            span.service = process.text("serviceName");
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

    private static Note log(JsonRecord log) {
        List<Tag> fields = new ArrayList<>(tags(log, "fields"));
        Optional<Tag> event =
                fields.stream().filter(field -> field.key().equals("event")).findFirst();
        event.ifPresent(fields::remove);
        String name = event.map(tag -> tag.value().toString()).orElse("");
        return new Note(log.scaled("timestamp", MICROS), name, fields);
    }

    private static List<Tag> tags(JsonRecord owner, String key) {
        return owner.objects(key, tag -> new Tag(tag.text("key"), value(tag)));
    }

    /** Reads a tag as its stated type. Jaeger writes an integer beyond 2^53 as a string, and 1.0 as an integer. */
    private static Object value(JsonRecord tag) {
        Object value = tag.value("value");
        return switch (tag.text("type")) {
            case "int64" -> value instanceof String text && text.matches("-?\\d+") ? tag.integer("value") : value;
            case "float64" -> value instanceof Long whole ? (Object) whole.doubleValue() : value;
            default -> value;
        };
    }
}
