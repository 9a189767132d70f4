package org.spanwake.engine.internal.source.spanfile;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import org.spanwake.engine.internal.io.BadRecordException;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.io.JsonRecord;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.model.spans.SpanDetails;
import org.spanwake.engine.internal.text.Words;

/**
 * Streams through JSON for the spans in it. The formats differ in their wrappers, which tools mix freely, so any
 * wrapper is entered wherever it stands, and each record is told by its own keys. Only one record is parsed at a time.
 */
final class JsonSpans {
    private static final Set<String> WRAPPERS = Set.of(
            "data",
            "result",
            "trace",
            "traces",
            "batches",
            "resourceSpans",
            "resource_spans",
            "scopeSpans",
            "scope_spans",
            "instrumentationLibrarySpans",
            "instrumentation_library_spans",
            "spans");

    private final JsonSplitter documents;
    private final JsonParser parser;
    private final FileSpanCollector intake;
    private final IdParser ids = new IdParser();

    private JsonSpans(JsonSplitter documents, JsonParser parser, FileSpanCollector intake) {
        this.documents = documents;
        this.parser = parser;
        this.intake = intake;
    }

    static void read(InputStream bytes, FileSpanCollector intake) throws IOException {
        JsonSplitter documents = new JsonSplitter(SpanFile.text(bytes));
        while (documents.next()) {
            try (JsonParser parser = Json.MAPPER.createParser(documents)) {
                new JsonSpans(documents, parser, intake).document();
            }
        }
        if (documents.undecodable()) {
            intake.broken("", "it is not all UTF-8, so some names may be garbled. Save it as UTF-8");
        }
    }

    private void document() throws IOException {
        try {
            while (parser.nextToken() != null) {
                visit("");
            }
        } catch (StreamConstraintsException e) {
            throw new SpanFile.LimitException(
                    "at " + place(parser.currentLocation()) + ", " + Json.limitOf(e) + ". Remove that record");
        } catch (JsonProcessingException e) {
            JsonLocation at = requireNonNullElse(e.getLocation(), parser.currentLocation());
            if (documents.atEnd() && !parser.getParsingContext().inRoot()) {
                throw new EOFException(place(at));
            } else if (at.getLineNr() == 1 || parser.getParsingContext().inRoot()) {
                intake.skipped(place(at), "the line is not valid JSON from here on");
            } else if (at.getLineNr() == 2 && at.getColumnNr() == 1) {
                intake.skipped("line " + Words.number(documents.firstLine()), "the line is cut off");
            } else {
                intake.broken(place(at), "it is not valid JSON here, and the rest of this document is left out");
            }
        }
    }

    private String place(JsonLocation at) {
        return "line " + Words.number(documents.firstLine() + at.getLineNr() - 1) + ", column "
                + Words.number(at.getColumnNr());
    }

    /** Visits the value that the parser stands on, which is under some wrapper, or under none. */
    private void visit(String wrapper) throws IOException {
        if (parser.currentToken() == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                visit(wrapper.isEmpty() ? "array" : wrapper);
            }
        } else if (parser.currentToken() == JsonToken.START_OBJECT) {
            object(wrapper);
        } else {
            intake.skipped(place(parser.currentTokenLocation()), "it is no object");
        }
    }

    private void object(String wrapper) throws IOException {
        JsonLocation at = parser.currentTokenLocation();
        int first = intake.size();
        boolean wraps = false;
        ObjectNode fields = Json.MAPPER.createObjectNode();
        try {
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                String key = parser.currentName();
                boolean nested = parser.nextToken().isStructStart();
                boolean enters = WRAPPERS.contains(key) && !wrapper.equals("spans");
                wraps |= enters;
                if (enters && nested) {
                    visit(key);
                } else if (parser.currentToken() != JsonToken.VALUE_NULL) {
                    fields.set(key, Json.MAPPER.readTree(parser));
                }
            }
        } finally {
            // Also for the spans before a fault.
            name(new JsonRecord(fields), intake.since(first), at);
        }
        try {
            for (FileSpan span : wraps ? List.<FileSpan>of() : spans(new JsonRecord(fields), wrapper)) {
                intake.add(span, ids.takeHashed());
            }
        } catch (BadRecordException e) {
            intake.skipped(place(at), String.valueOf(e.getMessage()));
        }
    }

    /** A wrapper may name its spans' processes before or after them. */
    private void name(JsonRecord wrapper, List<FileSpan> spans, JsonLocation at) {
        try {
            if (wrapper.has("processes")) {
                spans.forEach(span -> JaegerRecords.setProcess(
                        span, wrapper.object("processes").object(span.processId)));
            } else if (wrapper.has("resource") && !spans.isEmpty()) {
                List<SpanDetails.Tag> resource = OtlpRecords.resource(wrapper.object("resource"));
                spans.forEach(span -> span.setResource(resource));
            }
        } catch (BadRecordException e) {
            intake.skipped(place(at), "in its process or resource, " + e.getMessage());
        }
        spans.forEach(intake::compactResource);
    }

    private List<FileSpan> spans(JsonRecord record, String wrapper) {
        boolean listed = wrapper.equals("spans");
        if (record.has("spanID") || record.has("operationName")) {
            return List.of(JaegerRecords.span(record, ids));
        } else if (record.has("startTimeUnixNano") || (listed && (record.has("spanId") || record.has("span_id")))) {
            return List.of(OtlpRecords.span(record, ids));
        } else if (record.has("context") && record.has("start_time")) {
            return List.of(OtlpRecords.consoleSpan(record, ids));
        } else if (record.has("traceId") && record.has("id")) {
            return ZipkinRecords.spans(record, ids);
        } else if (listed || wrapper.equals("array") || record.has("traceId") || record.has("id")) {
            throw new BadRecordException("it lacks a trace id or a span id");
        }
        // An empty batch, or a line of metrics or logs.
        return List.of();
    }
}
