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
record ZipkinRecords(IdParser ids, BadValues bad) {
    /** One end of a call in version 1: the annotations that open and close it, and the key of its peer's address. */
    private record CallEnd(Kind kind, String opens, String closes, String peer) {}

    private static final List<CallEnd> CALL_ENDS = List.of(
            new CallEnd(Kind.CLIENT, "cs", "cr", "sa"),
            new CallEnd(Kind.SERVER, "sr", "ss", "ca"),
            new CallEnd(Kind.PRODUCER, "ms", "", "ma"),
            new CallEnd(Kind.CONSUMER, "mr", "", "ma"));

    List<FileSpan> spans(JsonRecord record) {
        List<JsonRecord> annotations = bad.each(record, "annotations", ZipkinRecords::checked);
        if (record.has("binaryAnnotations") || annotations.stream().anyMatch(note -> note.has("endpoint"))) {
            return version1(record, annotations);
        }
        FileSpan span = commonFields(record);
        span.kind = Kind.parse(bad.text(record, "kind"));
        span.shared = bad.text(record, "shared").equals("true");
        setEndpoint(span, bad.object(record, "localEndpoint"));
        span.logs = annotations.stream().map(this::note).toList();
        List<Tag> tags = new ArrayList<>(OtlpRecords.properties(bad.object(record, "tags")));
        addPeer(tags, bad.object(record, "remoteEndpoint"));
        JaegerRecords.setTags(span, tags);
        return List.of(span);
    }

    /** Returns an annotation, or throws if one of the fields that say what it is has the wrong type. */
    private static JsonRecord checked(JsonRecord annotation) {
        annotation.text(annotation.has("key") ? "key" : "value");
        annotation.object("endpoint").text("serviceName");
        return annotation;
    }

    /** Reads a time or a duration. In Zipkin, zero means "not set". */
    private long time(JsonRecord owner, String key) {
        long nanos = bad.time(owner, key, MICROS);
        return nanos == 0 ? FileSpan.NO_TIME : nanos;
    }

    private FileSpan commonFields(JsonRecord record) {
        FileSpan span = ids.span(record, "traceId", "id");
        span.mayShare = true;
        span.parentId = ids.span(record.text("parentId"));
        span.operation = bad.text(record, "name");
        span.start = time(record, "timestamp");
        span.duration = time(record, "duration");
        return span;
    }

    /** Converts a record of version 1, which holds one end of a call, both ends, or a local span. */
    private List<FileSpan> version1(JsonRecord record, List<JsonRecord> annotations) {
        List<JsonRecord> rest = new ArrayList<>(annotations);
        List<FileSpan> spans = new ArrayList<>();
        for (CallEnd end : CALL_ENDS) {
            JsonRecord opens = removeAnnotation(rest, end.opens());
            JsonRecord closes = removeAnnotation(rest, end.closes());
            if (opens.has("value") || closes.has("value")) {
                FileSpan span = commonFields(record);
                span.kind = end.kind();
                span.shared = end.kind() == Kind.SERVER && (!spans.isEmpty() || span.start == FileSpan.NO_TIME);
                setEndpoint(span, (opens.has("endpoint") ? opens : closes).object("endpoint"));
                setTimes(span, opens, closes, spans.isEmpty());
                spans.add(span);
            }
        }
        List<JsonRecord> binary = bad.each(record, "binaryAnnotations", ZipkinRecords::checked);
        if (spans.isEmpty()) {
            spans.add(commonFields(record));
            Stream.concat(binary.stream().filter(tag -> !isAddress(tag)), rest.stream())
                    .filter(item -> item.has("endpoint"))
                    .findFirst()
                    .ifPresent(item -> setEndpoint(spans.get(0), item.object("endpoint")));
        }
        for (FileSpan span : spans) {
            Stream<Note> own =
                    rest.stream().filter(note -> ownerOf(note, spans) == span).map(this::note);
            span.logs = Stream.concat(span.logs.stream(), own).toList();
            setBinaryAnnotations(span, binary, spans);
        }
        return spans;
    }

    /**
     * Sets the times of one end of a call. The record's own times belong to its first end. A closing annotation that
     * has no start to go with it is kept as a log, because another record of the span may have the start.
     */
    private void setTimes(FileSpan span, JsonRecord opens, JsonRecord closes, boolean first) {
        if (!first) {
            span.start = FileSpan.NO_TIME;
            span.duration = FileSpan.NO_TIME;
        }
        span.start = span.start == FileSpan.NO_TIME ? time(opens, "timestamp") : span.start;
        long end = time(closes, "timestamp");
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

    private void setBinaryAnnotations(FileSpan span, List<JsonRecord> binary, List<FileSpan> ends) {
        List<Tag> tags = new ArrayList<>();
        for (JsonRecord tag : binary) {
            String key = tag.text("key");
            if (!isAddress(tag)) {
                if (ownerOf(tag, ends) == span
                        && !(key.equals("lc") && tag.value("value").equals(""))) {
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
        return tag.text("key").matches("[csm]a")
                && tag.value("value").toString().matches("true|1");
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

    private Note note(JsonRecord annotation) {
        return new Note(time(annotation, "timestamp"), annotation.text("value"), List.of());
    }

    private void setEndpoint(FileSpan span, JsonRecord endpoint) {
        span.service = bad.text(endpoint, "serviceName");
        String address = bad.text(endpoint, endpoint.has("ipv4") ? "ipv4" : "ipv6");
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
