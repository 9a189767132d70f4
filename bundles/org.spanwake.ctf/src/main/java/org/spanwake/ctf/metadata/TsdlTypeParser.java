package org.spanwake.ctf.metadata;

import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.model.FieldClass;
import org.spanwake.ctf.model.Role;
import org.spanwake.ctf.model.Scope;

/** Parses the type declarations of CTF 1.8's metadata language, and keeps the named ones in their scopes. */
final class TsdlTypeParser {
    private static final Map<String, Scope> ORIGINS = Map.of(
            "trace.packet.header.", Scope.PACKET_HEADER,
            "stream.packet.context.", Scope.PACKET_CONTEXT,
            "stream.event.header.", Scope.EVENT_HEADER,
            "stream.event.context.", Scope.COMMON_CONTEXT,
            "event.context.", Scope.SPECIFIC_CONTEXT,
            "event.fields.", Scope.PAYLOAD);
    private static final FieldClass.Location NO_SELECTOR = new FieldClass.Location(null, 0, List.of());

    private final Set<String> mappedClocks = new HashSet<>();
    private final TsdlLexer in;
    private final boolean nativeBigEndian;
    private final Deque<Map<String, FieldClass>> scopes = new ArrayDeque<>();
    /** Integers declared with an encoding. An array of one is text. */
    private final Set<FieldClass> characters = Collections.newSetFromMap(new IdentityHashMap<>());
    /** A field's name that was read ahead, to find where a type name of several words ends; otherwise null. */
    private @Nullable String pendingName;

    TsdlTypeParser(TsdlLexer in, boolean nativeBigEndian) {
        this.in = in;
        this.nativeBigEndian = nativeBigEndian;
        scopes.push(new HashMap<>());
    }

    void enterScope() {
        if (scopes.size() > FieldClass.MAX_DEPTH) {
            throw in.error("types nest deeper than the limit of " + FieldClass.MAX_DEPTH);
        }
        scopes.push(new HashMap<>());
    }

    void leaveScope() {
        scopes.pop();
    }

    /** Parses a {@code typealias} or {@code typedef} if one comes next. */
    boolean alias() {
        if (in.accept("typealias")) {
            FieldClass type = dimensions(type(false));
            in.expect(":=");
            StringJoiner name = new StringJoiner(" ");
            while (!in.accept(";")) {
                name.add(in.next());
            }
            define(name.toString(), type);
            return true;
        }
        if (in.accept("typedef")) {
            declarators(type(true)).forEach(member -> define(member.name(), member.type()));
            return true;
        }
        return false;
    }

    /** Parses a type; {@code named} says that a field's name may follow it. */
    FieldClass type(boolean named) {
        in.accept("const");
        if (in.accept("integer")) {
            return integer(attributes());
        } else if (in.accept("floating_point")) {
            Map<String, String> attributes = attributes();
            attributes.put("size", Integer.toString(number(attributes, "exp_dig") + number(attributes, "mant_dig")));
            return integer(attributes);
        } else if (in.accept("string")) {
            if (in.at("{")) {
                attributes();
            }
            return new FieldClass.Text(StandardCharsets.UTF_8);
        } else if (in.accept("struct")) {
            return struct();
        } else if (in.accept("variant")) {
            return variant();
        } else if (in.accept("enum")) {
            return enumeration();
        }
        List<String> words = new ArrayList<>(List.of(in.word()));
        while (in.kind() == TsdlLexer.Kind.WORD || in.at("*")) {
            words.add(in.next());
        }
        if (named && words.size() > 1) {
            pendingName = words.remove(words.size() - 1);
        }
        return lookUp(String.join(" ", words));
    }

    /** The names of the clocks whose values the integers so far hold. */
    Set<String> mappedClocks() {
        return mappedClocks;
    }

    private Map<String, String> attributes() {
        Map<String, String> attributes = new HashMap<>();
        in.expect("{");
        while (!in.accept("}")) {
            String key = in.word();
            in.expect("=");
            attributes.put(key, in.value());
            in.expect(";");
        }
        return attributes;
    }

    private int number(Map<String, String> attributes, String key) {
        try {
            return Integer.parseInt(attributes.getOrDefault(key, ""));
        } catch (NumberFormatException e) {
            throw in.error("'" + key + "' is missing or is no number");
        }
    }

    private FieldClass integer(Map<String, String> attributes) {
        int bits = number(attributes, "size");
        int alignment = attributes.containsKey("align") ? number(attributes, "align") : bits % 8 == 0 ? 8 : 1;
        String signed = attributes.getOrDefault("signed", "0");
        String order = attributes.getOrDefault("byte_order", "native");
        FieldClass type = new FieldClass.Int(
                bits,
                alignment,
                signed.equals("1") || signed.equalsIgnoreCase("true"),
                order.equals("native") ? nativeBigEndian : !order.equals("le"),
                false,
                Role.NONE,
                List.of());
        String mapped = attributes.getOrDefault("map", "");
        if (mapped.matches("clock\\..+\\.value")) {
            mappedClocks.add(mapped.substring("clock.".length(), mapped.lastIndexOf('.')));
        }
        if (bits == 8 && !attributes.getOrDefault("encoding", "none").equalsIgnoreCase("none")) {
            characters.add(type);
        }
        return type;
    }

    private FieldClass struct() {
        String name = optionalName();
        if (!in.at("{")) {
            return lookUp("struct " + name);
        }
        List<FieldClass.Member> members = members();
        int alignment = 1;
        if (in.accept("align")) {
            in.expect("(");
            alignment = (int) in.number();
            in.expect(")");
        }
        return define("struct " + name, new FieldClass.Struct(members, alignment));
    }

    private FieldClass variant() {
        String name = optionalName();
        FieldClass.Location selector = NO_SELECTOR;
        if (in.accept("<")) {
            selector = location();
            in.expect(">");
        }
        if (!in.at("{")) {
            FieldClass.Variant declared = (FieldClass.Variant) lookUp("variant " + name);
            return selector.path().isEmpty() ? declared : new FieldClass.Variant(selector, declared.options(), false);
        }
        List<FieldClass.Option> options = members().stream()
                .map(member -> new FieldClass.Option(member.name(), List.of(), member.type()))
                .toList();
        return define("variant " + name, new FieldClass.Variant(selector, options, false));
    }

    private FieldClass enumeration() {
        String name = optionalName();
        if (!in.at(":") && !in.at("{")) {
            return lookUp("enum " + name);
        }
        enterScope();
        FieldClass base = in.accept(":") ? type(false) : lookUp("int");
        leaveScope();
        if (!(base instanceof FieldClass.Int container)) {
            throw in.error("an enumeration is not stored in an integer");
        }
        List<FieldClass.Label> labels = new ArrayList<>();
        in.expect("{");
        for (long next = 0; !in.accept("}"); in.accept(",")) {
            String label = unescaped(in.next());
            long low = in.accept("=") ? in.number() : next;
            long high = in.accept("...") ? in.number() : low;
            labels.add(new FieldClass.Label(label, new FieldClass.Range(low, high)));
            next = high + 1;
        }
        return define("enum " + name, container.withLabels(labels));
    }

    private String optionalName() {
        return in.kind() == TsdlLexer.Kind.WORD ? in.next() : "";
    }

    private List<FieldClass.Member> members() {
        List<FieldClass.Member> members = new ArrayList<>();
        in.expect("{");
        enterScope();
        while (!in.accept("}")) {
            if (!alias()) {
                for (FieldClass.Member member : declarators(type(true))) {
                    members.add(new FieldClass.Member(unescaped(member.name()), member.type()));
                }
            }
        }
        leaveScope();
        return members;
    }

    private List<FieldClass.Member> declarators(FieldClass type) {
        List<FieldClass.Member> declared = new ArrayList<>(1);
        while (pendingName != null || !in.accept(";")) {
            String name = pendingName != null ? pendingName : in.word();
            pendingName = null;
            declared.add(new FieldClass.Member(name, dimensions(type)));
            in.accept(",");
        }
        return declared;
    }

    private FieldClass dimensions(FieldClass innermost) {
        if (!in.accept("[")) {
            return innermost;
        }
        FieldClass.Location lengthField = in.kind() == TsdlLexer.Kind.WORD ? location() : null;
        long length = lengthField == null ? in.number() : 0;
        in.expect("]");
        if (length != (int) length) {
            throw in.error("an array has " + length + " elements");
        }
        enterScope();
        FieldClass element = dimensions(innermost);
        leaveScope();
        boolean text = characters.contains(element) && element.alignment() == 8;
        return new FieldClass.Array(element, (int) length, lengthField, text ? StandardCharsets.UTF_8 : null, 1);
    }

    private FieldClass.Location location() {
        String name = in.dottedName();
        Scope origin = null;
        for (Map.Entry<String, Scope> prefix : ORIGINS.entrySet()) {
            if (origin == null && name.startsWith(prefix.getKey())) {
                origin = prefix.getValue();
                name = name.substring(prefix.getKey().length());
            }
        }
        return new FieldClass.Location(
                origin,
                0,
                Stream.of(name.split("\\.")).map(TsdlTypeParser::unescaped).toList());
    }

    /** Removes the underscore that tracers put before a name so that it cannot clash with a keyword. */
    private static String unescaped(String name) {
        return name.startsWith("_") ? name.substring(1) : name;
    }

    private FieldClass define(String name, FieldClass type) {
        scopes.getFirst().put(name, type);
        return type;
    }

    private FieldClass lookUp(String name) {
        for (Map<String, FieldClass> scope : scopes) {
            FieldClass type = scope.get(name);
            if (type != null) {
                return type;
            }
        }
        throw in.error("the type '" + name + "' is not declared");
    }
}
