package org.spanwake.engine.internal.source.spanfile;

import static org.spanwake.engine.internal.source.spanfile.JaegerRecords.MICROS;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.spanwake.engine.internal.io.JsonRecord;
import org.spanwake.engine.internal.model.spans.FileSpan;
import org.spanwake.engine.internal.model.spans.SpanDetails.Kind;
import org.spanwake.engine.internal.model.spans.SpanDetails.Note;
import org.spanwake.engine.internal.model.spans.SpanDetails.Tag;

/** Converts spans in versions 1 and 2 of Zipkin's JSON. Times are microseconds. */
final class ZipkinRecords {
    /** One end of a call in version 1: the annotations that open and close it, and the key of its peer's address. */
    private record CallEnd(Kind kind, String opens, String closes, String peer) {}

    private static final List<CallEnd> CALL_ENDS = List.of(
            new CallEnd(Kind.CLIENT, "cs", "cr", "sa"),
            new CallEnd(Kind.SERVER, "sr", "ss", "ca"),
            new CallEnd(Kind.PRODUCER, "ms", "", "ma"),
            new CallEnd(Kind.CONSUMER, "mr", "", "ma"));

    private ZipkinRecords() {}

    static List<FileSpan> spans(JsonRecord record, IdParser ids) {
        List<JsonRecord> annotations = record.objects("annotations");
        if (record.has("binaryAnnotations") || annotations.stream().anyMatch(note -> note.has("endpoint"))) {
            return version1(record, annotations, ids);
        }
        FileSpan span = commonFields(record, ids);
        span.kind = Kind.parse(record.text("kind"));
        span.shared = record.text("shared").equals("true");
        setEndpoint(span, record.object("localEndpoint"));
        span.logs = annotations.stream().map(ZipkinRecords::note).toList();
        List<Tag> tags = new ArrayList<>(OtlpRecords.properties(record.object("tags")));
        addPeer(tags, record.object("remoteEndpoint"));
        JaegerRecords.setTags(span, tags);
        return List.of(span);
    }

    private static FileSpan commonFields(JsonRecord record, IdParser ids) {
        FileSpan span = ids.span(record, "traceId", "id");
        span.mayShare = true;
        span.parentId = ids.span(record.text("parentId"));
        span.operation = record.text("name");
        span.start = record.time("timestamp", MICROS);
        span.duration = record.time("duration", MICROS);
        return span;
    }

    /** Converts a record of version 1, which holds one end of a call, both ends, or a local span. */
    private static List<FileSpan> version1(JsonRecord record, List<JsonRecord> annotations, IdParser ids) {
        List<JsonRecord> rest = new ArrayList<>(annotations);
        List<FileSpan> spans = new ArrayList<>();
        for (CallEnd end : CALL_ENDS) {
            JsonRecord opens = removeAnnotation(rest, end.opens());
            JsonRecord closes = removeAnnotation(rest, end.closes());
            if (opens.has("value") || closes.has("value")) {
                FileSpan span = commonFields(record, ids);
                span.kind = end.kind();
                span.shared = end.kind() == Kind.SERVER && (!spans.isEmpty() || !record.has("timestamp"));
                setEndpoint(span, (opens.has("endpoint") ? opens : closes).object("endpoint"));
                setTimes(span, opens, closes, spans.isEmpty());
                spans.add(span);
            }
        }
        List<JsonRecord> binary = record.objects("binaryAnnotations");
        if (spans.isEmpty()) {
            spans.add(commonFields(record, ids));
            Stream.concat(binary.stream().filter(tag -> !isAddress(tag)), rest.stream())
                    .filter(item -> item.has("endpoint"))
                    .findFirst()
                    .ifPresent(item -> setEndpoint(spans.get(0), item.object("endpoint")));
        }
        for (FileSpan span : spans) {
            Stream<Note> own =
                    rest.stream().filter(note -> ownerOf(note, spans) == span).map(ZipkinRecords::note);
            span.logs = Stream.concat(span.logs.stream(), own).toList();
            setBinaryAnnotations(span, binary, spans);
        }
        return spans;
    }

    /**
     * Sets the times of one end of a call. The record's own times belong to its first end. A closing annotation that
     * has no start to go with it is kept as a log, because another record of the span may have the start.
     */
    private static void setTimes(FileSpan span, JsonRecord opens, JsonRecord closes, boolean first) {
        if (!first) {
            span.start = FileSpan.NO_TIME;
            span.duration = FileSpan.NO_TIME;
        }
        span.start = span.start == FileSpan.NO_TIME ? opens.time("timestamp", MICROS) : span.start;
        long end = closes.time("timestamp", MICROS);
        if (span.duration == FileSpan.NO_TIME && end != FileSpan.NO_TIME) {
            if (span.start != FileSpan.NO_TIME && end >= span.start) {
                span.duration = end - span.start;
            } else {
                span.logs = List.of(note(closes));
            }
        }
    }

    /** Whether an annotation ends a span of some kind. */
    static boolean closes(Note note, Kind kind) {
        return !note.name().isEmpty()
                && CALL_ENDS.stream()
                        .anyMatch(end -> end.kind() == kind && end.closes().equals(note.name()));
    }

    private static void setBinaryAnnotations(FileSpan span, List<JsonRecord> binary, List<FileSpan> ends) {
        List<Tag> tags = new ArrayList<>();
        for (JsonRecord tag : binary) {
            String key = tag.text("key");
            if (!isAddress(tag)) {
                if (ownerOf(tag, ends) == span
                        && !(key.equals("lc") && tag.text("value").isEmpty())) {
                    tags.add(new Tag(key, tag.value("value")));
                }
            } else if (CALL_ENDS.stream()
                    .anyMatch(end -> end.kind() == span.kind && end.peer().equals(key))) {
                tags.removeIf(known -> known.key().startsWith("peer."));
                addPeer(tags, tag.object("endpoint"));
            }
        }
        JaegerRecords.setTags(span, tags);
    }

    private static boolean isAddress(JsonRecord tag) {
        return tag.text("key").matches("[csm]a") && tag.text("value").matches("true|1");
    }

    /** The end of a call that an annotation belongs to: the one in the same service, or else the first. */
    private static FileSpan ownerOf(JsonRecord item, List<FileSpan> ends) {
        String service = item.object("endpoint").text("serviceName");
        return ends.stream()
                .filter(end -> end.service.equals(service))
                .findFirst()
                .orElse(ends.get(0));
    }

    private static JsonRecord removeAnnotation(List<JsonRecord> annotations, String value) {
        for (int i = 0; i < annotations.size() && !value.isEmpty(); i++) {
            if (annotations.get(i).text("value").equals(value)) {
                return annotations.remove(i);
            }
        }
        return JsonRecord.EMPTY;
    }

    private static Note note(JsonRecord annotation) {
        return new Note(annotation.scaled("timestamp", MICROS), annotation.text("value"), List.of());
    }

    private static void setEndpoint(FileSpan span, JsonRecord endpoint) {
        span.service = endpoint.text("serviceName");
        String address = endpoint.text(endpoint.has("ipv4") ? "ipv4" : "ipv6");
        span.resource = address.isEmpty() ? List.of() : List.of(new Tag("ip", address));
    }

    private static void addPeer(List<Tag> tags, JsonRecord endpoint) {
        for (String key : List.of("serviceName", "ipv4", "ipv6", "port")) {
            String name = "peer." + key.replace("Name", "");
            if (endpoint.has(key) && tags.stream().noneMatch(tag -> tag.key().equals(name))) {
                tags.add(new Tag(name, endpoint.value(key)));
            }
        }
    }
}
