package org.spanwake.ctf.metadata;

import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.model.FieldClass;
import org.spanwake.ctf.model.MetadataException;
import org.spanwake.ctf.model.Role;
import org.spanwake.ctf.model.Scope;

/** Parses CTF 2's JSON field classes into {@link FieldClass} objects, and remembers their aliases. */
final class JsonFieldClasses {
    private static final Map<String, Role> ROLES = Map.of(
            "packet-magic-number", Role.MAGIC,
            "data-stream-class-id", Role.STREAM_CLASS,
            "data-stream-id", Role.STREAM_INSTANCE,
            "packet-total-length", Role.PACKET_BITS,
            "packet-content-length", Role.CONTENT_BITS,
            "default-clock-timestamp", Role.CLOCK,
            "packet-end-default-clock-timestamp", Role.PACKET_END_CLOCK,
            "discarded-event-record-counter-snapshot", Role.DISCARDED,
            "packet-sequence-number", Role.SEQUENCE_NUMBER,
            "event-record-class-id", Role.EVENT_CLASS);
    private static final Map<String, Scope> ORIGINS = Map.of(
            "packet-header", Scope.PACKET_HEADER,
            "packet-context", Scope.PACKET_CONTEXT,
            "event-record-header", Scope.EVENT_HEADER,
            "event-record-common-context", Scope.COMMON_CONTEXT,
            "event-record-specific-context", Scope.SPECIFIC_CONTEXT,
            "event-record-payload", Scope.PAYLOAD);
    private static final Set<String> ENCODINGS = Set.of("utf-8", "utf-16be", "utf-16le", "utf-32be", "utf-32le");
    /** The selector values for which an optional field with a boolean selector is present: all but zero. */
    private static final List<FieldClass.Range> TRUE = List.of(new FieldClass.Range(1, -1));

    private final Map<String, FieldClass> aliases = new HashMap<>();

    void alias(String name, Object json) {
        aliases.put(name, parse(json));
    }

    /** Parses the structure that a fragment declares for one scope; an empty one if it declares none. */
    FieldClass.Struct scope(JsonObject fragment, String key) {
        return fragment.has(key)
                ? JsonObject.as(FieldClass.Struct.class, parse(fragment.get(key)), "a structure for '" + key + "'")
                : FieldClass.Struct.EMPTY;
    }

    private FieldClass parse(Object json) {
        if (json instanceof String name) {
            return lookUp(aliases, name, "alias");
        }
        JsonObject field = JsonObject.of(json);
        String type = field.get("type").toString();
        return switch (type) {
            case "fixed-length-signed-integer" -> integer(field, true);
            case "fixed-length-unsigned-integer",
                    "fixed-length-bit-array",
                    "fixed-length-bit-map",
                    "fixed-length-boolean",
                    "fixed-length-floating-point-number" -> integer(field, false);
            case "variable-length-signed-integer" -> new FieldClass.VarInt(true, Role.NONE);
            case "variable-length-unsigned-integer" -> new FieldClass.VarInt(false, role(field));
            case "null-terminated-string" -> new FieldClass.Text(charset(field));
            case "static-length-string", "dynamic-length-string" -> array(field, FieldClass.Int.BYTE, charset(field));
            case "static-length-blob", "dynamic-length-blob" -> array(field, FieldClass.Int.BYTE, null);
            case "static-length-array", "dynamic-length-array" ->
                array(field, parse(field.get("element-field-class")), null);
            case "structure" -> struct(field);
            case "variant" -> variant(field);
            case "optional" -> optional(field);
            default -> throw new MetadataException("the field class '" + type + "' is not one of CTF 2");
        };
    }

    private static FieldClass integer(JsonObject field, boolean signed) {
        boolean bigEndian = field.get("byte-order").equals("big-endian");
        String natural = bigEndian ? "last-to-first" : "first-to-last";
        String order = field.text("bit-order", natural);
        if (!order.matches("first-to-last|last-to-first")) {
            throw new MetadataException("the bit order '" + order + "' is not known");
        }
        return new FieldClass.Int(
                field.size("length", 0),
                field.size("alignment", 1),
                signed,
                bigEndian,
                !order.equals(natural),
                role(field),
                List.of());
    }

    private static Role role(JsonObject field) {
        List<?> roles = field.list("roles");
        return roles.isEmpty() ? Role.NONE : lookUp(ROLES, roles.get(0).toString(), "role");
    }

    private static Charset charset(JsonObject field) {
        String encoding = field.text("encoding", "utf-8");
        if (!ENCODINGS.contains(encoding)) {
            throw new MetadataException("the encoding '" + encoding + "' is not known");
        }
        return Charset.forName(encoding);
    }

    private static FieldClass array(JsonObject field, FieldClass element, @Nullable Charset charset) {
        boolean dynamic = field.has("length-field-location");
        return new FieldClass.Array(
                element,
                dynamic ? 0 : field.size("length", -1),
                dynamic ? location(field.object("length-field-location")) : null,
                charset,
                field.size("minimum-alignment", 1));
    }

    private FieldClass struct(JsonObject field) {
        List<FieldClass.Member> members = field.list("member-classes").stream()
                .map(JsonObject::of)
                .map(member -> new FieldClass.Member(member.get("name").toString(), parse(member.get("field-class"))))
                .toList();
        return new FieldClass.Struct(members, field.size("minimum-alignment", 1));
    }

    private FieldClass variant(JsonObject field) {
        List<FieldClass.Option> options = field.list("options").stream()
                .map(JsonObject::of)
                .map(o -> new FieldClass.Option(o.text("name", ""), ranges(o), parse(o.get("field-class"))))
                .toList();
        return new FieldClass.Variant(location(field.object("selector-field-location")), options, false);
    }

    private FieldClass optional(JsonObject field) {
        FieldClass.Option value = new FieldClass.Option(
                "value", field.has("selector-field-ranges") ? ranges(field) : TRUE, parse(field.get("field-class")));
        return new FieldClass.Variant(location(field.object("selector-field-location")), List.of(value), true);
    }

    private static List<FieldClass.Range> ranges(JsonObject owner) {
        List<FieldClass.Range> ranges = new ArrayList<>();
        for (Object range : owner.list("selector-field-ranges")) {
            if (!(range instanceof List<?> pair
                    && pair.size() == 2
                    && pair.get(0) instanceof Number low
                    && pair.get(1) instanceof Number high)) {
                throw new MetadataException(range + " is not a range");
            }
            ranges.add(new FieldClass.Range(low.longValue(), high.longValue()));
        }
        return ranges;
    }

    /** Parses a field location. A null in its path steps out to the enclosing structure. */
    private static FieldClass.Location location(JsonObject location) {
        List<String> path = new ArrayList<>();
        int up = 0;
        for (Object step : location.list("path")) {
            if (step != null) {
                path.add(step.toString());
            } else if (path.isEmpty()) {
                up++;
            } else {
                path.remove(path.size() - 1);
            }
        }
        Scope origin = location.has("origin") ? lookUp(ORIGINS, location.text("origin", ""), "origin") : null;
        return new FieldClass.Location(origin, up, path);
    }

    private static <T> T lookUp(Map<String, T> table, String name, String what) {
        T value = table.get(name);
        if (value == null) {
            throw new MetadataException("the " + what + " '" + name + "' is not known");
        }
        return value;
    }
}
