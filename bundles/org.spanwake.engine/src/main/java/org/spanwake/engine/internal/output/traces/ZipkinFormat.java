package org.spanwake.engine.internal.output.traces;

import java.io.IOException;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.model.spans.SpanDetails;
import org.spanwake.engine.internal.model.spans.SpanDetails.Kind;

/** Writes traces as Zipkin's JSON, version 2. Times are microseconds, tags are strings, and there are no links. */
final class ZipkinFormat {
    private ZipkinFormat() {}

    static void write(ExportJob job, Writer out) throws IOException {
        Json.writeList("", "", out, list -> ExportedTraces.forEachSpan(job, span -> list.accept(span(span))));
    }

    private static Object span(ExportedSpan span) {
        SpanDetails details = span.details();
        Map<String, String> tags = new LinkedHashMap<>();
        details.tags().forEach(tag -> tags.put(tag.key(), Json.flat(tag.value())));
        if (details.error() != null) {
            tags.put("error", details.error());
        }
        boolean remote = details.kind() != Kind.UNSPECIFIED && details.kind() != Kind.INTERNAL;
        return Json.present(
                "traceId", span.trace().toString(),
                "id", ExportedSpan.hex(span.id()),
                "parentId", span.parent() == 0 ? null : ExportedSpan.hex(span.parent()),
                "name", span.operation(),
                "kind", remote ? details.kind().name() : null,
                "timestamp", span.start() / 1000,
                // Zipkin reads a duration of zero as a missing one.
                "duration", Math.max(1, JaegerFormat.micros(span)),
                "localEndpoint", Map.of("serviceName", span.service()),
                "annotations",
                        details.logs().stream().map(ZipkinFormat::annotation).toList(),
                "tags", tags);
    }

    private static Object annotation(SpanDetails.Note log) {
        return Json.object("timestamp", log.time() / 1000, "value", log.text());
    }
}
