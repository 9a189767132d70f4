package org.spanwake.engine;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.ctf.model.FieldClass;
import org.spanwake.ctf.model.Metadata;
import org.spanwake.ctf.model.Role;
import org.spanwake.ctf.model.StreamClass;
import org.spanwake.engine.internal.source.folders.Folders;

/** Gives a CTF 1.8 recording's streams the equivalent CTF 2 metadata, so that the two can be compared. */
public final class Ctf2Copy {
    private static final Map<Role, String> ROLES = Map.of(
            Role.MAGIC,
            "packet-magic-number",
            Role.STREAM_CLASS,
            "data-stream-class-id",
            Role.STREAM_INSTANCE,
            "data-stream-id",
            Role.PACKET_BITS,
            "packet-total-length",
            Role.CONTENT_BITS,
            "packet-content-length",
            Role.CLOCK,
            "default-clock-timestamp",
            Role.PACKET_END_CLOCK,
            "packet-end-default-clock-timestamp",
            Role.DISCARDED,
            "discarded-event-record-counter-snapshot",
            Role.SEQUENCE_NUMBER,
            "packet-sequence-number",
            Role.EVENT_CLASS,
            "event-record-class-id");

    private Ctf2Copy() {}

    /** The arguments are a recording and the folder for its copy, whose streams are links. */
    public static void main(String... arguments) throws IOException {
        Path from = Path.of(arguments[0]).toAbsolutePath();
        for (Path trace : Folders.apartFromTraces(from).traces()) {
            Path copy = Files.createDirectories(Path.of(arguments[1]).resolve(from.relativize(trace)));
            Files.writeString(
                    copy.resolve("metadata"), text(CtfTrace.open(trace).metadata()));
            try (Stream<Path> files = Files.list(trace)) {
                for (Path file : files.filter(file -> !file.endsWith("metadata") && Files.isRegularFile(file))
                        .toList()) {
                    Files.createSymbolicLink(copy.resolve(file.getFileName()), file);
                }
            }
        }
    }

    private static String text(Metadata metadata) {
        List<String> fragments = new ArrayList<>();
        fragments.add("'type':'preamble','version':2");
        fragments.add("'type':'trace-class','packet-header-field-class':%s,'environment':{%s}"
                .formatted(
                        field(metadata.packetHeader(), List.of()),
                        join(
                                metadata.environment().entrySet(),
                                entry -> "'" + entry.getKey() + "':'" + entry.getValue() + "'")));
        fragments.add("'type':'clock-class','id':'c','uid':'%s','frequency':%d,'offset-from-origin':{'cycles':%d}"
                .formatted(
                        metadata.clock().identity(),
                        metadata.clock().frequency(),
                        metadata.clock().offsetNanos()));
        for (StreamClass stream : metadata.streams()) {
            fragments.add(
                    ("'type':'data-stream-class','id':%d,'default-clock-class-id':'c','packet-context-field-class':%s,"
                                    + "'event-record-header-field-class':%s,"
                                    + "'event-record-common-context-field-class':%s")
                            .formatted(
                                    stream.id(),
                                    field(stream.packetContext(), List.of()),
                                    field(stream.eventHeader(), List.of()),
                                    field(
                                            stream.events().isEmpty()
                                                    ? FieldClass.Struct.EMPTY
                                                    : stream.events().get(0).commonContext(),
                                            List.of())));
            for (EventClass event : stream.events()) {
                fragments.add(("'type':'event-record-class','id':%d,'data-stream-class-id':%d,"
                                + "'name':'%s','payload-field-class':%s")
                        .formatted(event.id(), stream.id(), event.name(), field(event.payload(), List.of())));
            }
        }
        return fragments.stream()
                .map(body -> "\036{" + body.replace('\'', '"') + "}\n")
                .collect(Collectors.joining());
    }

    private static <T> String join(Collection<T> items, Function<T, String> text) {
        return items.stream().map(text).collect(Collectors.joining(","));
    }

    /** LTTng puts a variant's selector among its siblings. */
    private static String field(FieldClass type, List<FieldClass.Member> siblings) {
        if (type instanceof FieldClass.Int integer) {
            return "{'type':'fixed-length-%s-integer','length':%d,'alignment':%d,'byte-order':'%s-endian','roles':[%s]}"
                    .formatted(
                            integer.signed() ? "signed" : "unsigned",
                            integer.bits(),
                            integer.alignment(),
                            integer.bigEndian() ? "big" : "little",
                            integer.role() == Role.NONE ? "" : "'" + ROLES.get(integer.role()) + "'");
        } else if (type instanceof FieldClass.Struct struct) {
            return "{'type':'structure','minimum-alignment':%d,'member-classes':[%s]}"
                    .formatted(
                            struct.alignment(),
                            join(
                                    struct.members(),
                                    member -> "{'name':'%s','field-class':%s}"
                                            .formatted(member.name(), field(member.type(), struct.members()))));
        } else if (type instanceof FieldClass.Array array) {
            return "{'type':'%s-length-%s',%s%s}"
                    .formatted(
                            array.lengthField() == null ? "static" : "dynamic",
                            array.charset() == null ? "array" : "string",
                            array.lengthField() == null
                                    ? "'length':" + array.length()
                                    : "'length-field-location':" + location(array.lengthField()),
                            array.charset() == null
                                    ? ",'element-field-class':" + field(array.element(), siblings)
                                    : "");
        } else if (type instanceof FieldClass.Variant variant) {
            FieldClass.Int selector = (FieldClass.Int) siblings.stream()
                    .filter(member -> variant.selector().path().contains(member.name()))
                    .findFirst()
                    .orElseThrow()
                    .type();
            return "{'type':'variant','selector-field-location':%s,'options':[%s]}"
                    .formatted(
                            location(variant.selector()),
                            join(
                                    variant.options(),
                                    option -> "{'name':'%s','selector-field-ranges':[%s],'field-class':%s}"
                                            .formatted(
                                                    option.name(),
                                                    join(
                                                            selector.labels().stream()
                                                                    .filter(label -> label.name()
                                                                            .equals(option.name()))
                                                                    .toList(),
                                                            label -> "["
                                                                    + label.range()
                                                                            .low() + ","
                                                                    + label.range()
                                                                            .high() + "]"),
                                                    field(option.type(), siblings))));
        }
        return "{'type':'null-terminated-string'}";
    }

    private static String location(FieldClass.Location location) {
        return "{'path':[" + join(location.path(), step -> "'" + step + "'") + "]}";
    }
}
