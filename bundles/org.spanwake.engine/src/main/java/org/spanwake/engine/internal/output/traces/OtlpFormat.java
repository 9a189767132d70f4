package org.spanwake.engine.internal.output.traces;

import io.opentelemetry.proto.collector.trace.v1.ExportTracePartialSuccess;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceResponse;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.io.JsonRecord;
import org.spanwake.engine.internal.model.spans.SpanDetails;
import org.spanwake.engine.internal.model.spans.SpanDetails.Reference;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;
import org.spanwake.engine.internal.output.delivery.Delivery;

/**
 * Exports traces as OTLP: as one JSON document in a file, or in batches over OTLP/HTTP. A server that cannot decode
 * JSON gets protobuf.
 */
final class OtlpFormat {
    private static final int STATUS_ERROR = 2;

    private OtlpFormat() {}

    static void write(ExportJob job, Writer out) throws IOException {
        Json.writeList("{\"resourceSpans\":", "}", out, list -> writeResources(job, list));
    }

    private static void writeResources(ExportJob job, IOConsumer<Object> list) throws IOException {
        ExportedTraces.forEachBatch(job, batch -> IOConsumer.forEach(resources(batch), list));
    }

    static Delivery send(ExportJob job, HttpEndpoint server) throws IOException {
        Delivery delivery = new Delivery(server, "span");
        Delivery.Protocol<ExportedSpan> protocol = new Delivery.Protocol<>(
                server.hasPath() ? "" : "/v1/traces",
                List.of(
                        new Delivery.Encoding<>(
                                "application/json",
                                batch -> Json.text(request(batch)).getBytes(StandardCharsets.UTF_8)),
                        new Delivery.Encoding<>(
                                OtlpProtobuf.CONTENT_TYPE, batch -> OtlpProtobuf.encode(request(batch)))),
                (batch, reply) -> outcome(reply),
                "its reply is not OTLP's. Give the address of an OTLP/HTTP receiver, whose port is usually 4318.");
        ExportedTraces.forEachBatch(job, batch -> delivery.send(batch, protocol));
        return delivery;
    }

    private static Map<String, Object> request(List<ExportedSpan> batch) {
        return Map.of("resourceSpans", resources(batch));
    }

    private static Delivery.Outcome<ExportedSpan> outcome(HttpEndpoint.Reply reply) throws IOException {
        if (reply.contentType().startsWith(OtlpProtobuf.CONTENT_TYPE)) {
            ExportTracePartialSuccess partial =
                    ExportTraceServiceResponse.parseFrom(reply.body()).getPartialSuccess();
            return new Delivery.Outcome<>(List.of(), partial.getRejectedSpans(), partial.getErrorMessage());
        }
        // Protobuf's JSON may keep the names of the .proto file.
        JsonRecord answer = reply.json();
        boolean snake = answer.has("partial_success");
        JsonRecord partial = answer.object(snake ? "partial_success" : "partialSuccess");
        String count = snake ? "rejected_spans" : "rejectedSpans";
        long rejected = partial.has(count) ? partial.integer(count) : 0;
        return new Delivery.Outcome<>(List.of(), rejected, partial.text(snake ? "error_message" : "errorMessage"));
    }

    /** Groups spans by their process, which OTLP calls a resource. */
    private static List<Object> resources(List<ExportedSpan> batch) {
        Map<Map.Entry<String, List<Tag>>, List<Object>> byProcess = new LinkedHashMap<>();
        for (ExportedSpan span : batch) {
            byProcess
                    .computeIfAbsent(span.process(), process -> new ArrayList<>())
                    .add(span(span));
        }
        List<Object> resources = new ArrayList<>();
        byProcess.forEach((process, spans) -> {
            List<Tag> tags = new ArrayList<>(List.of(new Tag("service.name", process.getKey())));
            tags.addAll(process.getValue());
            Object scope = Json.object("scope", Map.of("name", "spanwake"), "spans", spans);
            resources.add(
                    Json.object("resource", Map.of("attributes", attributes(tags)), "scopeSpans", List.of(scope)));
        });
        return resources;
    }

    private static Object span(ExportedSpan span) {
        SpanDetails details = span.details();
        List<Object> links = new ArrayList<>();
        details.links().forEach(link -> links.add(link(link, List.of())));
        if (details.follows()) {
            Tag type = new Tag(SpanDetails.REFERENCE_TYPE, SpanDetails.FOLLOWS_FROM);
            links.add(link(new Reference(span.trace(), span.parent()), List.of(type)));
        }
        String error = details.error();
        // A start of zero would mean "not set".
        long shift = span.start() == 0 ? 1 : 0;
        return Json.present(
                "traceId", span.trace().toString(),
                "spanId", ExportedSpan.hex(span.id()),
                "parentSpanId", span.parent() == 0 ? null : ExportedSpan.hex(span.parent()),
                "name", span.operation(),
                "kind", details.kind().ordinal(),
                "startTimeUnixNano", Long.toString(span.start() + shift),
                "endTimeUnixNano", Long.toString(span.end() + shift),
                "attributes", attributes(details.tags()),
                "events", details.logs().stream().map(OtlpFormat::event).toList(),
                "links", links,
                "status", error == null ? null : Json.object("code", STATUS_ERROR, "message", error));
    }

    private static Object event(SpanDetails.Note log) {
        String time = Long.toString(log.time());
        return Json.present("timeUnixNano", time, "name", log.name(), "attributes", attributes(log.fields()));
    }

    private static Object link(Reference link, List<Tag> tags) {
        return Json.present(
                "traceId",
                link.trace().toString(),
                "spanId",
                ExportedSpan.hex(link.span()),
                "attributes",
                attributes(tags));
    }

    private static List<Object> attributes(List<Tag> tags) {
        return tags.stream().map(tag -> attribute(tag.key(), tag.value())).toList();
    }

    private static Object attribute(Object key, @Nullable Object value) {
        return Json.object("key", key, "value", value(value));
    }

    private static Object value(@Nullable Object value) {
        if (value == null) {
            // An item of a list or a map. OTLP writes it as a value with no field.
            return Map.of();
        } else if (value instanceof Boolean) {
            return Map.of("boolValue", value);
        } else if (value instanceof Long || value instanceof Integer) {
            return Map.of("intValue", value.toString());
        } else if (value instanceof Number) {
            return Map.of("doubleValue", value);
        } else if (value instanceof List<?> items) {
            List<Object> values = items.stream().map(OtlpFormat::value).toList();
            return Map.of("arrayValue", Map.of("values", values));
        } else if (value instanceof Map<?, ?> pairs) {
            List<Object> values = pairs.entrySet().stream()
                    .map(pair -> attribute(pair.getKey(), pair.getValue()))
                    .toList();
            return Map.of("kvlistValue", Map.of("values", values));
        }
        return Map.of("stringValue", value.toString());
    }
}
