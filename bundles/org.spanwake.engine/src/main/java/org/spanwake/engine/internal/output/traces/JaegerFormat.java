package org.spanwake.engine.internal.output.traces;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.model.spans.SpanDetails;
import org.spanwake.engine.internal.model.spans.SpanDetails.Kind;
import org.spanwake.engine.internal.model.spans.SpanDetails.Note;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;
import org.spanwake.engine.internal.model.spans.TraceId;
import org.spanwake.engine.internal.text.Words;

/** Writes traces as the JSON of Jaeger's HTTP API, which its UI can load. Times are microseconds. */
final class JaegerFormat {
    /** The largest integer that JavaScript holds exactly. Larger ones are written as strings. */
    private static final long LARGEST_EXACT = (1L << 53) - 1;

    private JaegerFormat() {}

    static void write(ExportJob job, Writer out) throws IOException {
        Json.writeList("{\"data\":", "}", out, list -> ExportedTraces.forEach(job, trace -> list.accept(trace(trace))));
    }

    /** A span's duration in microseconds. Both ends are rounded down, so that a child stays inside its parent. */
    static long micros(ExportedSpan span) {
        return span.end() / 1000 - span.start() / 1000;
    }

    private static Object trace(List<ExportedSpan> spans) {
        Map<Map.Entry<String, List<Tag>>, String> processIds = new LinkedHashMap<>();
        List<Object> written = new ArrayList<>();
        for (ExportedSpan span : spans) {
            String processId = processIds.computeIfAbsent(span.process(), process -> "p" + (processIds.size() + 1));
            written.add(span(span, processId));
        }
        Map<String, Object> processes = new LinkedHashMap<>();
        processIds.forEach((process, id) ->
                processes.put(id, Json.object("serviceName", process.getKey(), "tags", tags(process.getValue()))));
        return Json.object("traceID", spans.get(0).trace().toString(), "processes", processes, "spans", written);
    }

    private static Object span(ExportedSpan span, String process) {
        SpanDetails details = span.details();
        List<Object> references = new ArrayList<>();
        if (span.parent() != 0) {
            references.add(reference(details.follows() ? "FOLLOWS_FROM" : "CHILD_OF", span.trace(), span.parent()));
        }
        details.links().forEach(link -> references.add(reference("FOLLOWS_FROM", link.trace(), link.span())));
        List<Tag> tags = new ArrayList<>(details.tags());
        if (details.kind() != Kind.UNSPECIFIED) {
            tags.add(new Tag("span.kind", Words.id(details.kind())));
        }
        String error = details.error();
        if (error != null) {
            tags.add(new Tag("error", true));
        }
        if (error != null && !error.isEmpty()) {
            tags.add(new Tag("otel.status_description", error));
        }
        return Json.object(
                "traceID", span.trace().toString(),
                "spanID", ExportedSpan.hex(span.id()),
                "operationName", span.operation(),
                "references", references,
                "startTime", span.start() / 1000,
                "duration", micros(span),
                "tags", tags(tags),
                "logs", details.logs().stream().map(JaegerFormat::log).toList(),
                "processID", process);
    }

    private static Object reference(String type, TraceId trace, long span) {
        return Json.object("refType", type, "traceID", trace.toString(), "spanID", ExportedSpan.hex(span));
    }

    private static Object log(Note note) {
        List<Tag> fields = new ArrayList<>(note.fields());
        if (!note.name().isEmpty()) {
            fields.add(0, new Tag("event", note.name()));
        }
        return Json.object("timestamp", note.time() / 1000, "fields", tags(fields));
    }

    private static List<Object> tags(List<Tag> tags) {
        return tags.stream().map(JaegerFormat::tag).toList();
    }

    private static Object tag(Tag tag) {
        Object value = tag.value();
        String type = "string";
        if (value instanceof Boolean) {
            type = "bool";
        } else if (value instanceof Long || value instanceof Integer) {
            type = "int64";
            value = Math.abs(((Number) value).doubleValue()) > LARGEST_EXACT ? value.toString() : value;
        } else if (value instanceof Number) {
            type = "float64";
        } else {
            value = Json.flat(value);
        }
        return Json.object("key", tag.key(), "type", type, "value", value);
    }
}
