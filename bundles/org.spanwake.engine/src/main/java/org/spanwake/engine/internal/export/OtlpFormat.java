package org.spanwake.engine.internal.export;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.http.Server;
import org.spanwake.engine.internal.recording.RecordingException;
import org.spanwake.engine.internal.spanfile.BadRecord;
import org.spanwake.engine.internal.spanfile.JsonRecord;
import org.spanwake.engine.internal.spanfile.SpanDetails;
import org.spanwake.engine.internal.spanfile.SpanDetails.Reference;
import org.spanwake.engine.internal.spanfile.SpanDetails.Tag;

/** OTLP/JSON: one document in a file, and batches over OTLP/HTTP. */
final class OtlpFormat implements ExportFormat.Sendable {
    private static final int BATCH_SPANS = 512;

    /** Below the 4 MiB that many receivers take at most. */
    private static final int BATCH_BYTES = 3 << 20;

    private static final int STATUS_ERROR = 2;

    @Override
    public String id() {
        return "otlp";
    }

    @Override
    public String title() {
        return "OTLP traces";
    }

    @Override
    public void write(ExportJob job, Writer out) throws IOException {
        JsonValues.writeList(
                "{\"resourceSpans\":",
                "}",
                out,
                list -> inBatches(job, batch -> {
                    for (Object resource : resources(batch)) {
                        list.add(resource);
                    }
                }));
    }

    @Override
    public Delivery send(ExportJob job, Server server) throws IOException {
        Delivery delivery = new Delivery(server, "span");
        inBatches(job, batch -> send(batch, server, delivery));
        return delivery;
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

    private static void send(List<ExportedSpan> batch, Server server, Delivery delivery) throws IOException {
        byte[] body = JsonValues.text(Map.of("resourceSpans", resources(batch))).getBytes(StandardCharsets.UTF_8);
        Server.Reply reply;
        try {
            reply = body.length > BATCH_BYTES && batch.size() > 1
                    ? null
                    : server.post(server.hasPath() ? "" : "/v1/traces", "application/json", body);
        } catch (RecordingException e) {
            throw delivery.failure(String.valueOf(e.getMessage()));
        }
        if (reply == null || (reply.status() == 413 && batch.size() > 1)) {
            send(batch.subList(0, batch.size() / 2), server, delivery);
            send(batch.subList(batch.size() / 2, batch.size()), server, delivery);
        } else if (!reply.isSuccess()) {
            throw delivery.failure(server.refusal(reply));
        } else {
            try {
                JsonRecord response = JsonRecord.read(new ByteArrayInputStream(reply.body()));
                JsonRecord partial = response.object("partialSuccess");
                delivery.add(
                        batch.size(),
                        partial.has("rejectedSpans") ? partial.integer("rejectedSpans") : 0,
                        partial.text("errorMessage"));
            } catch (JsonProcessingException | BadRecord e) {
                // Jaeger's UI answers any request with its page.
                throw delivery.failure(server + ": its reply is not OTLP's. Give the address of an OTLP/HTTP receiver,"
                        + " whose port is usually 4318.");
            }
        }
    }

    private static List<Object> resources(List<ExportedSpan> batch) {
        List<Object> resources = new ArrayList<>();
        batch.stream()
                .collect(Collectors.groupingBy(ExportedSpan::process, LinkedHashMap::new, Collectors.toList()))
                .forEach((process, spans) -> {
                    List<Tag> tags = new ArrayList<>(List.of(new Tag("service.name", process.getKey())));
                    tags.addAll(process.getValue());
                    resources.add(JsonValues.object(
                            "resource", Map.of("attributes", attributes(tags)),
                            "scopeSpans",
                                    List.of(JsonValues.object(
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
        return JsonValues.present(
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
                                .map(log -> JsonValues.present(
                                        "timeUnixNano", Long.toString(log.time()),
                                        "name", log.name(),
                                        "attributes", attributes(log.fields())))
                                .toList(),
                "links",
                        links.stream()
                                .map(link -> JsonValues.object(
                                        "traceId", link.trace().toString(), "spanId", ExportedSpan.hex(link.span())))
                                .toList(),
                "status",
                        details.error() == null
                                ? null
                                : JsonValues.object("code", STATUS_ERROR, "message", details.error()));
    }

    private static List<Object> attributes(List<Tag> tags) {
        return tags.stream().map(tag -> attribute(tag.key(), tag.value())).toList();
    }

    private static Object attribute(Object key, Object value) {
        return JsonValues.object("key", key, "value", value(value));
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
