package org.spanwake.engine.internal.source.spanfile;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.spanwake.engine.internal.io.BadRecordException;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.io.JsonRecord;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.model.spans.SpanDetails.Kind;
import org.spanwake.engine.internal.model.spans.SpanDetails.Note;
import org.spanwake.engine.internal.model.spans.SpanDetails.Reference;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;

/** Converts spans in OTLP/JSON, including Tempo's variant, and those that OpenTelemetry for Python prints. */
final class OtlpRecords {
    private static final Pattern UNDERSCORE = Pattern.compile("_(\\w)");

    private OtlpRecords() {}

    static FileSpan span(JsonRecord written, IdParser ids) {
        JsonRecord record = written.has("span_id") ? new JsonRecord(camelCase(written.node())) : written;
        FileSpan span = ids.span(record, "traceId", "spanId");
        span.parentId = ids.span(record.text("parentSpanId"));
        span.operation = record.text("name");
        span.kind = Kind.parse(record.text("kind"));
        setTimes(span, record.time("startTimeUnixNano", 1), record.time("endTimeUnixNano", 1));
        span.tags = attributes(record, "attributes");
        span.logs = record.objects("events", event -> {
            long time = event.has("timeUnixNano") ? event.integer("timeUnixNano") : span.start;
            return new Note(time, event.text("name"), attributes(event, "attributes"));
        });
        setLinks(span, record.objects("links", link -> ids.reference(link.text("traceId"), link.text("spanId"))));
        JsonRecord status = record.object("status");
        span.error = status.text("code").matches("2|(?i).*error") ? status.text("message") : null;
        return span;
    }

    /** Checks and sets a span's times. In protobuf, a time of zero means "not set". */
    static void setTimes(FileSpan span, long start, long end) {
        if (start == FileSpan.NO_TIME || start < 0 || (start == 0 && end <= 0)) {
            throw new BadRecordException("it has no start time");
        } else if (end != FileSpan.NO_TIME && end != 0 && end < start) {
            throw new BadRecordException("it ends before it starts");
        }
        span.start = start;
        span.duration = end < start ? FileSpan.NO_TIME : end - start;
    }

    /** Sets a span's links. In OTLP, a link to the parent says that the span only follows from it. */
    static void setLinks(FileSpan span, List<Reference> links) {
        Reference parent = new Reference(span.trace, span.parentId);
        span.follows = links.contains(parent);
        span.links = links.stream()
                .filter(link -> !link.equals(parent) && link.span() != 0)
                .toList();
    }

    static List<Tag> resource(JsonRecord resource) {
        return attributes(new JsonRecord(camelCase(resource.node())), "attributes");
    }

    /** Renames all keys to camel case, because protobuf's JSON may keep the snake case of the .proto file. */
    private static JsonNode camelCase(JsonNode value) {
        if (value.isObject()) {
            ObjectNode renamed = Json.MAPPER.createObjectNode();
            value.forEachEntry((key, item) -> renamed.set(
                    UNDERSCORE.matcher(key).replaceAll(m -> m.group(1).toUpperCase(Locale.ROOT)), camelCase(item)));
            return renamed;
        } else if (value.isArray()) {
            List<JsonNode> items =
                    value.valueStream().map(OtlpRecords::camelCase).toList();
            return Json.MAPPER.createArrayNode().addAll(items);
        }
        return value;
    }

    private static List<Tag> attributes(JsonRecord owner, String key) {
        return owner.objects(key, attribute -> new Tag(attribute.text("key"), value(attribute.object("value"))));
    }

    private static Object value(JsonRecord any) {
        if (any.has("intValue")) {
            return any.integer("intValue");
        } else if (any.has("arrayValue")) {
            return any.object("arrayValue").objects("values", OtlpRecords::value);
        } else if (any.has("kvlistValue")) {
            return asMap(attributes(any.object("kvlistValue"), "values"));
        } else if (any.value("doubleValue") instanceof Number number) {
            return number.doubleValue();
        }
        return any.keys().stream().findFirst().map(any::value).orElse("");
    }

    static Map<String, Object> asMap(List<Tag> tags) {
        Map<String, Object> map = new LinkedHashMap<>();
        tags.forEach(tag -> map.put(tag.key(), tag.value()));
        return map;
    }

    /** Converts an object's properties to tags. */
    static List<Tag> properties(JsonRecord object) {
        return object.keys().stream()
                .map(key -> new Tag(key, object.value(key)))
                .toList();
    }

    /** Converts a span that OpenTelemetry for Python printed to its console. */
    static FileSpan consoleSpan(JsonRecord record, IdParser ids) {
        FileSpan span = ids.span(record.object("context"), "trace_id", "span_id");
        span.parentId = ids.span(record.text("parent_id"));
        span.operation = record.text("name");
        span.kind = Kind.parse(record.text("kind"));
        setTimes(span, isoTime(record, "start_time"), isoTime(record, "end_time"));
        span.tags = properties(record.object("attributes"));
        JsonRecord resource = record.object("resource");
        span.setResource(properties(resource.has("attributes") ? resource.object("attributes") : resource));
        span.logs = record.objects("events", event -> {
            long time = Math.max(span.start, isoTime(event, "timestamp"));
            return new Note(time, event.text("name"), properties(event.object("attributes")));
        });
        JsonRecord status = record.object("status");
        span.error = status.text("status_code").equalsIgnoreCase("error") ? status.text("description") : null;
        return span;
    }

    private static long isoTime(JsonRecord record, String key) {
        try {
            return record.has(key)
                    ? Duration.between(Instant.EPOCH, OffsetDateTime.parse(record.text(key)))
                            .toNanos()
                    : FileSpan.NO_TIME;
        } catch (DateTimeException | ArithmeticException e) {
            throw new BadRecordException(key, record.text(key), "is no ISO 8601 time");
        }
    }
}
