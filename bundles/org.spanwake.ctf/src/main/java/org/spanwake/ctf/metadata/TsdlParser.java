package org.spanwake.ctf.metadata;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.spanwake.ctf.model.Clock;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.ctf.model.FieldClass;
import org.spanwake.ctf.model.Metadata;
import org.spanwake.ctf.model.MetadataException;
import org.spanwake.ctf.model.Role;
import org.spanwake.ctf.model.StreamClass;

/** Parses CTF 1.8 metadata: its {@code trace}, {@code env}, {@code clock}, {@code stream} and {@code event} blocks. */
final class TsdlParser {
    private static final Set<String> BLOCKS = Set.of("trace", "env", "clock", "stream", "event", "callsite");

    // CTF 1.8 gives a field its meaning by its name.
    private static final Map<String, Role> PACKET_HEADER_ROLES =
            Map.of("magic", Role.MAGIC, "stream_id", Role.STREAM_CLASS, "stream_instance_id", Role.STREAM_INSTANCE);
    private static final Map<String, Role> PACKET_CONTEXT_ROLES = Map.of(
            "timestamp_begin", Role.CLOCK,
            "timestamp_end", Role.PACKET_END_CLOCK,
            "content_size", Role.CONTENT_BITS,
            "packet_size", Role.PACKET_BITS,
            "packet_seq_num", Role.SEQUENCE_NUMBER,
            "events_discarded", Role.DISCARDED);
    private static final Map<String, Role> EVENT_HEADER_ROLES = Map.of("id", Role.EVENT_CLASS, "timestamp", Role.CLOCK);

    private record Block(Map<String, String> values, Map<String, FieldClass.Struct> structs) {
        static final Block EMPTY = new Block(Map.of(), Map.of());

        String text(String key) {
            return values.getOrDefault(key, "");
        }

        long number(String key, long fallback) {
            try {
                return values.containsKey(key) ? Long.parseLong(text(key)) : fallback;
            } catch (NumberFormatException e) {
                throw new MetadataException("'" + key + "' is no number");
            }
        }

        FieldClass.Struct struct(String key) {
            return structs.getOrDefault(key, FieldClass.Struct.EMPTY);
        }
    }

    private final TsdlLexer in;
    private final TsdlTypeParser types;
    private final Map<String, List<Block>> blocks = new HashMap<>();

    private TsdlParser(String text) {
        in = new TsdlLexer(text);
        types = new TsdlTypeParser(in, isBigEndian(new TsdlLexer(text)));
    }

    static Metadata parse(String text) {
        TsdlParser parser = new TsdlParser(text);
        parser.declarations();
        return parser.metadata();
    }

    /** Finds the trace's byte order in a pass of its own, because types declared before the trace block need it. */
    private static boolean isBigEndian(TsdlLexer in) {
        int depth = 0;
        boolean inTrace = false;
        while (in.kind() != TsdlLexer.Kind.END) {
            if (in.accept("{")) {
                depth++;
            } else if (in.accept("}")) {
                depth--;
            } else if (depth == 0) {
                inTrace = in.next().equals("trace");
            } else if (in.next().equals("byte_order") && inTrace && depth == 1) {
                in.expect("=");
                return !in.at("le");
            }
        }
        throw new MetadataException("it has no 'trace' block with a byte order");
    }

    private void declarations() {
        while (in.kind() != TsdlLexer.Kind.END) {
            if (BLOCKS.contains(in.peek())) {
                blocks.computeIfAbsent(in.next(), kind -> new ArrayList<>()).add(block());
            } else if (!types.alias()) {
                types.type(false);
                in.expect(";");
            }
        }
    }

    private Block block() {
        Block block = new Block(new LinkedHashMap<>(), new HashMap<>());
        in.expect("{");
        types.enterScope();
        while (!in.accept("}")) {
            if (types.alias()) {
                continue;
            }
            String key = in.dottedName();
            if (in.accept("=")) {
                block.values().put(key, in.value());
            } else {
                in.expect(":=");
                if (!(types.type(false) instanceof FieldClass.Struct struct)) {
                    throw in.error("'" + key + "' is not a structure");
                }
                block.structs().put(key, struct);
            }
            in.expect(";");
        }
        types.leaveScope();
        in.expect(";");
        return block;
    }

    private List<Block> all(String kind) {
        return blocks.getOrDefault(kind, List.of(Block.EMPTY));
    }

    private Metadata metadata() {
        Block trace = all("trace").get(0);
        DeclaredClocks clocks = new DeclaredClocks();
        for (Block clock : all("clock")) {
            clocks.declare(
                    clock.text("name"),
                    Clock.of(
                            clock.text("uuid"),
                            clock.number("freq", Clock.DEFAULT.frequency()),
                            clock.number("offset_s", 0),
                            clock.number("offset", 0)));
        }
        Map<String, String> environment = new LinkedHashMap<>();
        all("env").forEach(block -> environment.putAll(block.values()));
        return new Metadata(
                1,
                trace.text("uuid"),
                environment,
                clocks.inUse(types.mappedClocks()),
                withRoles(trace.struct("packet.header"), PACKET_HEADER_ROLES),
                all("stream").stream().map(this::streamClass).toList());
    }

    private StreamClass streamClass(Block stream) {
        long id = stream.number("id", 0);
        List<EventClass> events = new ArrayList<>();
        for (Block event : blocks.getOrDefault("event", List.of())) {
            if (event.number("stream_id", id) == id) {
                events.add(new EventClass(
                        event.number("id", 0),
                        event.text("name"),
                        stream.struct("event.context"),
                        event.struct("context"),
                        event.struct("fields")));
            }
        }
        return new StreamClass(
                id,
                withRoles(stream.struct("packet.context"), PACKET_CONTEXT_ROLES),
                withRoles(stream.struct("event.header"), EVENT_HEADER_ROLES),
                events);
    }

    private static FieldClass.Struct withRoles(FieldClass.Struct struct, Map<String, Role> roles) {
        return new FieldClass.Struct(
                struct.members().stream()
                        .map(m -> new FieldClass.Member(m.name(), withRoles(m.name(), m.type(), roles)))
                        .toList(),
                struct.alignment());
    }

    private static FieldClass withRoles(String name, FieldClass type, Map<String, Role> roles) {
        if (type instanceof FieldClass.Int integer) {
            return integer.withRole(roles.getOrDefault(name, Role.NONE));
        } else if (type instanceof FieldClass.Struct struct) {
            return withRoles(struct, roles);
        } else if (type instanceof FieldClass.Variant variant) {
            return new FieldClass.Variant(
                    variant.selector(),
                    variant.options().stream()
                            .map(o -> new FieldClass.Option(o.name(), o.ranges(), withRoles(o.name(), o.type(), roles)))
                            .toList(),
                    false);
        }
        return type;
    }
}
