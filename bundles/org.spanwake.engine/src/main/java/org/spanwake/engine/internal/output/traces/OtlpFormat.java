package org.spanwake.engine.internal.output.traces;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.io.JsonRecord;
import org.spanwake.engine.internal.model.spans.SpanDetails;
import org.spanwake.engine.internal.model.spans.SpanDetails.Reference;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;
import org.spanwake.engine.internal.output.delivery.Delivery;

/** OTLP/JSON: one document in a file, and batches over OTLP/HTTP. */
final class OtlpFormat {
    private static final int BATCH_SPANS = 512;

    private static final int STATUS_ERROR = 2;

    private OtlpFormat() {}

    static void write(ExportJob job, Writer out) throws IOException {
        Json.writeList(
                "{\"resourceSpans\":",
                "}",
                out,
                list -> inBatches(job, batch -> {
                    for (Object resource : resources(batch)) {
                        list.accept(resource);
                    }
                }));
    }

    static Delivery send(ExportJob job, HttpEndpoint server) throws IOException {
        Delivery delivery = new Delivery(server, "span");
        Delivery.Protocol<ExportedSpan> protocol = new Delivery.Protocol<>(
                server.hasPath() ? "" : "/v1/traces",
                "application/json",
                batch -> Json.text(Map.of("resourceSpans", resources(batch))),
                (batch, reply) -> outcome(reply.object("partialSuccess")),
                "its reply is not OTLP's. Give the address of an OTLP/HTTP receiver, whose port is usually 4318.");
        inBatches(job, batch -> delivery.send(batch, protocol));
        return delivery;
    }

    private static Delivery.Outcome<ExportedSpan> outcome(JsonRecord partial) {
        long rejected = partial.has("rejectedSpans") ? partial.integer("rejectedSpans") : 0;
        return new Delivery.Outcome<>(List.of(), rejected, partial.text("errorMessage"));
    }

    private static void inBatches(ExportJob job, ExportedTraces.Sink sink) throws IOException {
        List<ExportedSpan> batch = new ArrayList<>();
        ExportedTraces.forEach(job, trace -> {
            for (ExportedSpan span : trace) {
                batch.add(span);
                if (batch.size() == BATCH_SPANS) {
                    sink.accept(batch);
                    batch.clear();
                }
            }
        });
        if (!batch.isEmpty()) {
            sink.accept(batch);
        }
    }

    private static List<Object> resources(List<ExportedSpan> batch) {
        List<Object> resources = new ArrayList<>();
        batch.stream()
                .collect(Collectors.groupingBy(ExportedSpan::process, LinkedHashMap::new, Collectors.toList()))
                .forEach((process, spans) -> {
                    List<Tag> tags = new ArrayList<>(List.of(new Tag("service.name", process.getKey())));
                    tags.addAll(process.getValue());
                    resources.add(Json.object(
                            "resource", Map.of("attributes", attributes(tags)),
                            "scopeSpans",
                                    List.of(Json.object(
                                            "scope", Map.of("name", "spanwake"),
                                            "spans",
                                                    spans.stream()
                                                            .map(OtlpFormat::span)
                                                            .toList()))));
                });
        return resources;
    }

    private static Object span(ExportedSpan span) {
        SpanDetails details = span.details();
        List<Reference> links = new ArrayList<>(details.links());
        if (details.follows()) {
            links.add(new Reference(span.trace(), span.parent()));
        }
        return Json.present(
                "traceId", span.trace().toString(),
                "spanId", ExportedSpan.hex(span.id()),
                "parentSpanId", span.parent() == 0 ? null : ExportedSpan.hex(span.parent()),
                "name", span.operation(),
                "kind", details.kind().ordinal(),
                "startTimeUnixNano", Long.toString(span.start()),
                "endTimeUnixNano", Long.toString(span.end()),
                "attributes", attributes(details.tags()),
                "events",
                        details.logs().stream()
                                .map(log -> Json.present(
                                        "timeUnixNano", Long.toString(log.time()),
                                        "name", log.name(),
                                        "attributes", attributes(log.fields())))
                                .toList(),
                "links",
                        links.stream()
                                .map(link -> Json.object(
                                        "traceId", link.trace().toString(), "spanId", ExportedSpan.hex(link.span())))
                                .toList(),
                "status",
                        details.error() == null ? null : Json.object("code", STATUS_ERROR, "message", details.error()));
    }

    private static List<Object> attributes(List<Tag> tags) {
        return tags.stream().map(tag -> attribute(tag.key(), tag.value())).toList();
    }

    private static Object attribute(Object key, Object value) {
        return Json.object("key", key, "value", value(value));
    }

    private static Object value(Object value) {
        if (value instanceof Boolean) {
            return Map.of("boolValue", value);
        } else if (value instanceof Long || value instanceof Integer) {
            return Map.of("intValue", value.toString());
        } else if (value instanceof Number) {
            return Map.of("doubleValue", value);
        } else if (value instanceof List<?> items) {
            return Map.of(
                    "arrayValue",
                    Map.of("values", items.stream().map(OtlpFormat::value).toList()));
        } else if (value instanceof Map<?, ?> pairs) {
            List<Object> values = pairs.entrySet().stream()
                    .map(pair -> attribute(pair.getKey(), pair.getValue()))
                    .toList();
            return Map.of("kvlistValue", Map.of("values", values));
        }
        return Map.of("stringValue", value.toString());
    }
}
