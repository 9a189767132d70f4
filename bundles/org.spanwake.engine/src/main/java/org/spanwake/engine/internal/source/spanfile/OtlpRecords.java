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
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.io.JsonRecord;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.model.spans.SpanDetails.Kind;
import org.spanwake.engine.internal.model.spans.SpanDetails.Note;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;

/** Converts spans in OTLP/JSON, including Tempo's variant, and those that OpenTelemetry for Python prints. */
record OtlpRecords(IdParser ids, BadValues bad) {
    private static final Pattern UNDERSCORE = Pattern.compile("_(\\w)");

    FileSpan span(JsonRecord written) {
        JsonRecord record = written.has("span_id") ? new JsonRecord(camelCase(written.node())) : written;
        FileSpan span = ids.span(record, "traceId", "spanId");
        span.parentId = ids.span(record.text("parentSpanId"));
        span.operation = bad.text(record, "name");
        span.kind = Kind.parse(bad.text(record, "kind"));
        setTimes(span, bad.time(record, "startTimeUnixNano", 1), bad.time(record, "endTimeUnixNano", 1));
        span.tags = attributes(record, "attributes");
        span.logs = bad.each(
                record,
                "events",
                event -> new Note(
                        bad.time(event, "timeUnixNano", 1), event.text("name"), attributes(event, "attributes")));
        SpanLink.setAll(
                span,
                bad.each(
                        record,
                        "links",
                        link -> SpanLink.of(
                                ids.reference(link.text("traceId"), link.text("spanId")),
                                attributes(link, "attributes"))));
        JsonRecord status = bad.object(record, "status");
        span.error = bad.text(status, "code").matches("2|(?i).*error") ? bad.text(status, "message") : null;
        return span;
    }

    /** Sets a span's times. In OTLP, a time of zero means "not set". */
    void setTimes(FileSpan span, long start, long end) {
        if (start <= 0) {
            span.setOnlyEnd(end <= 0 ? FileSpan.NO_TIME : end);
            return;
        } else if (end > 0 && end < start) {
            bad.note("it ends before it starts");
        }
        span.start = start;
        span.duration = end < start ? FileSpan.NO_TIME : end - start;
    }

    List<Tag> resource(JsonRecord resource) {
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

    private List<Tag> attributes(JsonRecord owner, String key) {
        return bad.each(owner, key, attribute -> new Tag(attribute.text("key"), value(attribute.object("value"))));
    }

    private Object value(JsonRecord any) {
        if (any.has("intValue")) {
            return any.integerOrText("intValue");
        } else if (any.has("arrayValue")) {
            return any.object("arrayValue").objects("values", this::value);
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
    FileSpan consoleSpan(JsonRecord record) {
        FileSpan span = ids.span(record.object("context"), "trace_id", "span_id");
        span.parentId = ids.span(record.text("parent_id"));
        span.operation = bad.text(record, "name");
        span.kind = Kind.parse(bad.text(record, "kind"));
        setTimes(span, isoTime(record, "start_time"), isoTime(record, "end_time"));
        span.tags = properties(bad.object(record, "attributes"));
        JsonRecord resource = bad.object(record, "resource");
        span.setResource(properties(resource.has("attributes") ? bad.object(resource, "attributes") : resource));
        span.logs = bad.each(
                record,
                "events",
                event -> new Note(
                        isoTime(event, "timestamp"), event.text("name"), properties(event.object("attributes"))));
        SpanLink.setAll(span, bad.each(record, "links", link -> {
            JsonRecord target = link.object("context");
            return SpanLink.of(
                    ids.reference(target.text("trace_id"), target.text("span_id")),
                    properties(link.object("attributes")));
        }));
        JsonRecord status = bad.object(record, "status");
        span.error = bad.text(status, "status_code").equalsIgnoreCase("error") ? bad.text(status, "description") : null;
        return span;
    }

    private long isoTime(JsonRecord record, String key) {
        String text = bad.text(record, key);
        try {
            return text.isEmpty()
                    ? FileSpan.NO_TIME
                    : Duration.between(Instant.EPOCH, OffsetDateTime.parse(text))
                            .toNanos();
        } catch (DateTimeException | ArithmeticException e) {
            bad.note(key + " is no ISO 8601 time");
            return FileSpan.NO_TIME;
        }
    }
}
