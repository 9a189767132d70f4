package org.spanwake.ctf.metadata;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.spanwake.ctf.model.Clock;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.ctf.model.FieldClass;
import org.spanwake.ctf.model.Metadata;
import org.spanwake.ctf.model.MetadataException;
import org.spanwake.ctf.model.StreamClass;

/** Parses CTF 2 metadata: a sequence of JSON fragments. */
final class JsonMetadataParser {
    /** The record separator that precedes each fragment. */
    static final String SEPARATOR = "\u001e";

    private final JsonFieldClasses fields = new JsonFieldClasses();
    private final Map<String, String> environment = new LinkedHashMap<>();
    private final Map<Long, StreamClass> streams = new LinkedHashMap<>();
    private final Map<Long, FieldClass.Struct> commonContexts = new HashMap<>();
    private final DeclaredClocks clocks = new DeclaredClocks();
    private final List<String> clocksOfStreams = new ArrayList<>();
    private String uuid = "";
    private FieldClass.Struct packetHeader = FieldClass.Struct.EMPTY;

    private JsonMetadataParser() {}

    static Metadata parse(String text) {
        JsonMetadataParser parser = new JsonMetadataParser();
        String[] fragments = text.split(SEPARATOR);
        for (int i = 1; i < fragments.length; i++) {
            try {
                parser.fragment(JsonObject.parse(fragments[i]));
            } catch (MetadataException e) {
                throw new MetadataException("fragment " + i + ": " + e.getMessage(), e.remedy());
            }
        }
        return new Metadata(
                2,
                parser.uuid,
                parser.environment,
                parser.clocks.inUse(parser.clocksOfStreams),
                parser.packetHeader,
                List.copyOf(parser.streams.values()));
    }

    private void fragment(JsonObject fragment) {
        String type = fragment.get("type").toString();
        switch (type) {
            case "preamble" -> preamble(fragment);
            case "field-class-alias" -> fields.alias(fragment.get("name").toString(), fragment.get("field-class"));
            case "trace-class" -> {
                fragment.object("environment").properties().forEach((k, v) -> environment.put("" + k, "" + v));
                packetHeader = fields.scope(fragment, "packet-header-field-class");
            }
            case "clock-class" -> clock(fragment);
            case "data-stream-class" -> stream(fragment);
            case "event-record-class" -> event(fragment);
            default -> throw new MetadataException("the fragment type '" + type + "' is not one of CTF 2");
        }
    }

    private void preamble(JsonObject fragment) {
        if (fragment.number("version", 0) != 2) {
            throw new MetadataException("the version is not 2");
        }
        if (!fragment.object("extensions").properties().isEmpty()) {
            throw new MetadataException(
                    "it needs the extensions "
                            + fragment.object("extensions").properties().keySet(),
                    MetadataException.UNSUPPORTED);
        }
        uuid = fragment.text("uuid", "");
    }

    private void clock(JsonObject fragment) {
        JsonObject offset = fragment.object("offset-from-origin");
        clocks.declare(
                fragment.text("id", ""),
                Clock.of(
                        fragment.text("uid", ""),
                        fragment.number("frequency", 0),
                        offset.number("seconds", 0),
                        offset.number("cycles", 0)));
    }

    private void stream(JsonObject fragment) {
        long id = fragment.number("id", 0);
        if (fragment.has("default-clock-class-id")) {
            clocksOfStreams.add(fragment.text("default-clock-class-id", ""));
        }
        commonContexts.put(id, fields.scope(fragment, "event-record-common-context-field-class"));
        streams.put(
                id,
                new StreamClass(
                        id,
                        fields.scope(fragment, "packet-context-field-class"),
                        fields.scope(fragment, "event-record-header-field-class"),
                        new ArrayList<>()));
    }

    private void event(JsonObject fragment) {
        long streamId = fragment.number("data-stream-class-id", 0);
        StreamClass stream = streams.get(streamId);
        if (stream == null) {
            throw new MetadataException("the data stream class " + streamId + " is not declared");
        }
        stream.events()
                .add(new EventClass(
                        fragment.number("id", 0),
                        fragment.text("name", ""),
                        commonContexts.getOrDefault(streamId, FieldClass.Struct.EMPTY),
                        fields.scope(fragment, "specific-context-field-class"),
                        fields.scope(fragment, "payload-field-class")));
    }
}
