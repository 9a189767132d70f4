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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.spanwake.engine.internal.io.BadRecordException;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.io.JsonRecord;
import org.spanwake.engine.internal.io.LimitException;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.model.spans.SpanDetails;
import org.spanwake.engine.internal.text.Words;

/**
 * Finds the spans in JSON of any supported format, holding only one record in memory at a time.
 *
 * <p>A wrapper is a property that contains spans, such as {@code data} or {@code resourceSpans}. Tools mix the wrappers
 * of different formats, so each is entered wherever it appears, and a record's own keys tell its format.
 */
record JsonSpans(JsonSplitter splitter, JsonParser parser, FileSpanCollector collector, IdParser ids, BadValues bad) {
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

    static void read(InputStream bytes, FileSpanCollector collector) throws IOException {
        JsonSplitter splitter = new JsonSplitter(SpanFile.text(bytes));
        while (splitter.next()) {
            try (JsonParser parser = Json.checked(Json.MAPPER.createParser(splitter))) {
                new JsonSpans(splitter, parser, collector, new IdParser(), new BadValues()).readDocument();
            }
        }
        if (splitter.hasUndecodableBytes()) {
            collector.noteDamage("", "it is not all UTF-8, so some names may be garbled. Save it as UTF-8");
        }
    }

    private void readDocument() throws IOException {
        try {
            while (parser.nextToken() != null) {
                visit("");
            }
        } catch (StreamConstraintsException e) {
            throw new LimitException(
                    "at " + place(parser.currentLocation()) + ", " + Json.limitOf(e) + ". Remove that record");
        } catch (JsonProcessingException e) {
            JsonLocation at = requireNonNullElse(e.getLocation(), parser.currentLocation());
            if (splitter.atEnd() && !parser.getParsingContext().inRoot()) {
                throw new EOFException(place(at));
            } else if (at.getLineNr() == 1 || parser.getParsingContext().inRoot()) {
                collector.skipRecord(place(at), "the line is not valid JSON from here on");
            } else if (at.getLineNr() == 2 && at.getColumnNr() == 1) {
                collector.skipRecord("line " + Words.number(splitter.firstLine()), "the line is cut off");
            } else {
                collector.noteDamage(place(at), "it is not valid JSON here, and the rest of this document is left out");
            }
        }
    }

    private String place(JsonLocation at) {
        return "line " + Words.number(splitter.firstLine() + at.getLineNr() - 1) + ", column "
                + Words.number(at.getColumnNr());
    }

    /** Visits the parser's current value. {@code wrapper} is the name of the wrapper around it, or empty. */
    private void visit(String wrapper) throws IOException {
        if (parser.currentToken() == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                visit(wrapper.isEmpty() ? "array" : wrapper);
            }
        } else if (parser.currentToken() == JsonToken.START_OBJECT) {
            visitObject(wrapper);
        } else {
            collector.skipRecord(place(parser.currentTokenLocation()), "it is no object");
        }
    }

    private void visitObject(String wrapper) throws IOException {
        JsonLocation at = parser.currentTokenLocation();
        int first = collector.size();
        boolean hasWrapper = false;
        ObjectNode fields = Json.MAPPER.createObjectNode();
        try {
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                String key = parser.currentName();
                boolean nested = parser.nextToken().isStructStart();
                boolean isWrapper = WRAPPERS.contains(key) && !wrapper.equals("spans");
                hasWrapper |= isWrapper;
                if (isWrapper && nested) {
                    visit(key);
                } else if (parser.currentToken() != JsonToken.VALUE_NULL) {
                    fields.set(key, Json.MAPPER.readTree(parser));
                }
            }
        } finally {
            // The spans before a syntax error need their resource too.
            applyResource(new JsonRecord(fields), collector.since(first));
        }
        try {
            for (FileSpan span : hasWrapper ? List.<FileSpan>of() : toSpans(new JsonRecord(fields), wrapper)) {
                collector.add(span, ids.takeHashed());
            }
        } catch (BadRecordException e) {
            bad.take();
            collector.skipRecord(place(at), String.valueOf(e.getMessage()));
        }
        bad.take().forEach(reason -> collector.skipValue(place(at), reason));
    }

    /** Gives spans the process or resource that the object around them states, before or after them. */
    private void applyResource(JsonRecord wrapper, List<FileSpan> spans) {
        if (wrapper.has("processes")) {
            JsonRecord processes = bad.object(wrapper, "processes");
            Map<String, FileSpan> firstOfProcess = new HashMap<>();
            for (FileSpan span : spans) {
                FileSpan earlier = firstOfProcess.get(span.processId);
                if (earlier != null) {
                    span.service = earlier.service;
                    span.resource = earlier.resource;
                } else if (processes.has(span.processId)) {
                    new JaegerRecords(ids, bad).setProcess(span, bad.object(processes, span.processId));
                    firstOfProcess.put(span.processId, span);
                }
            }
        } else if (wrapper.has("resource") && !spans.isEmpty()) {
            List<SpanDetails.Tag> resource = new OtlpRecords(ids, bad).resource(bad.object(wrapper, "resource"));
            spans.forEach(span -> span.setResource(resource));
        }
        spans.forEach(collector::internResource);
    }

    private List<FileSpan> toSpans(JsonRecord record, String wrapper) {
        boolean inSpanList = wrapper.equals("spans");
        if (record.has("spanID") || record.has("operationName")) {
            return List.of(new JaegerRecords(ids, bad).span(record));
        } else if (record.has("startTimeUnixNano") || (inSpanList && (record.has("spanId") || record.has("span_id")))) {
            return List.of(new OtlpRecords(ids, bad).span(record));
        } else if (record.has("context") && record.has("start_time")) {
            return List.of(new OtlpRecords(ids, bad).consoleSpan(record));
        } else if (record.has("traceId") && record.has("id")) {
            return new ZipkinRecords(ids, bad).spans(record);
        } else if (inSpanList || wrapper.equals("array") || record.has("traceId") || record.has("id")) {
            throw new BadRecordException("it lacks a trace id or a span id");
        }
        // An empty batch, or a line of metrics or logs.
        return List.of();
    }
}
