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

/** The spans of Zipkin's API, versions 1 and 2. Times are microseconds. */
final class ZipkinRecords {
    /** One end of a call in version 1: the annotations that open and close it, and the key of its peer's address. */
    private record Side(Kind kind, String opens, String closes, String peer) {}

    private static final List<Side> SIDES = List.of(
            new Side(Kind.CLIENT, "cs", "cr", "sa"),
            new Side(Kind.SERVER, "sr", "ss", "ca"),
            new Side(Kind.PRODUCER, "ms", "", "ma"),
            new Side(Kind.CONSUMER, "mr", "", "ma"));

    private ZipkinRecords() {}

    static List<FileSpan> spans(JsonRecord record, IdParser ids) {
        List<JsonRecord> annotations = record.objects("annotations");
        if (record.has("binaryAnnotations") || annotations.stream().anyMatch(note -> note.has("endpoint"))) {
            return version1(record, annotations, ids);
        }
        FileSpan span = whole(record, ids);
        span.kind = Kind.parse(record.text("kind"));
        span.shared = record.text("shared").equals("true");
        setEndpoint(span, record.object("localEndpoint"));
        span.logs = annotations.stream().map(ZipkinRecords::note).toList();
        List<Tag> tags = new ArrayList<>(OtlpRecords.properties(record.object("tags")));
        addPeer(tags, record.object("remoteEndpoint"));
        JaegerRecords.setTags(span, tags);
        return List.of(span);
    }

    private static FileSpan whole(JsonRecord record, IdParser ids) {
        FileSpan span = ids.span(record, "traceId", "id");
        span.mayShare = true;
        span.parentId = ids.span(record.text("parentId"));
        span.operation = record.text("name");
        span.start = record.time("timestamp", MICROS);
        span.duration = record.time("duration", MICROS);
        return span;
    }

    /** A record holds one end of a call, both ends, or a local span. */
    private static List<FileSpan> version1(JsonRecord record, List<JsonRecord> annotations, IdParser ids) {
        List<JsonRecord> rest = new ArrayList<>(annotations);
        List<FileSpan> spans = new ArrayList<>();
        for (Side side : SIDES) {
            JsonRecord opens = take(rest, side.opens());
            JsonRecord closes = take(rest, side.closes());
            if (opens.has("value") || closes.has("value")) {
                FileSpan span = whole(record, ids);
                span.kind = side.kind();
                span.shared = side.kind() == Kind.SERVER && (!spans.isEmpty() || !record.has("timestamp"));
                setEndpoint(span, (opens.has("endpoint") ? opens : closes).object("endpoint"));
                setTimes(span, opens, closes, spans.isEmpty());
                spans.add(span);
            }
        }
        List<JsonRecord> binary = record.objects("binaryAnnotations");
        if (spans.isEmpty()) {
            spans.add(whole(record, ids));
            Stream.concat(binary.stream().filter(tag -> !isAddress(tag)), rest.stream())
                    .filter(item -> item.has("endpoint"))
                    .findFirst()
                    .ifPresent(item -> setEndpoint(spans.get(0), item.object("endpoint")));
        }
        for (FileSpan span : spans) {
            span.logs = Stream.concat(
                            span.logs.stream(),
                            rest.stream()
                                    .filter(note -> ownerOf(note, spans) == span)
                                    .map(ZipkinRecords::note))
                    .toList();
            setBinaryAnnotations(span, binary, spans);
        }
        return spans;
    }

    /** The record's own times are those of its first side. A close without its opening is kept for another piece. */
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
        return SIDES.stream()
                .anyMatch(s ->
                        s.kind() == kind && !s.closes().isEmpty() && s.closes().equals(note.name()));
    }

    private static void setBinaryAnnotations(FileSpan span, List<JsonRecord> binary, List<FileSpan> sides) {
        List<Tag> tags = new ArrayList<>();
        for (JsonRecord tag : binary) {
            String key = tag.text("key");
            if (!isAddress(tag)) {
                if (ownerOf(tag, sides) == span
                        && !(key.equals("lc") && tag.text("value").isEmpty())) {
                    tags.add(new Tag(key, tag.value("value")));
                }
            } else if (SIDES.stream()
                    .anyMatch(side -> side.kind() == span.kind && side.peer().equals(key))) {
                tags.removeIf(known -> known.key().startsWith("peer."));
                addPeer(tags, tag.object("endpoint"));
            }
        }
        JaegerRecords.setTags(span, tags);
    }

    private static boolean isAddress(JsonRecord tag) {
        return tag.text("key").matches("[csm]a") && tag.text("value").matches("true|1");
    }

    private static FileSpan ownerOf(JsonRecord item, List<FileSpan> sides) {
        String service = item.object("endpoint").text("serviceName");
        return sides.stream()
                .filter(side -> side.service.equals(service))
                .findFirst()
                .orElse(sides.get(0));
    }

    private static JsonRecord take(List<JsonRecord> annotations, String value) {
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
            if (endpoint.has(key)) {
                tags.add(new Tag("peer." + key.replace("Name", ""), endpoint.value(key)));
            }
        }
    }
}
