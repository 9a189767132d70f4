package org.spanwake.ctf.decode;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.model.FieldClass;
import org.spanwake.ctf.model.MetadataException;
import org.spanwake.ctf.model.Role;
import org.spanwake.ctf.model.Scope;

/**
 * A node in the tree of fields that {@link ProgramCompiler} compiles: one occurrence of a field class, with the
 * registers that its value must be stored in.
 */
final class FieldNode {
    private static final int MAX_FIELDS = 100_000;

    final String name;
    final FieldClass type;
    final List<FieldNode> children = new ArrayList<>();
    final List<Integer> registers = new ArrayList<>(1);
    /** For an array or a variant, the fields that may hold its length or selector. */
    List<FieldNode> sources = List.of();

    private final @Nullable FieldNode parent;
    private final FieldNode root;
    private int fieldCount;

    private FieldNode(String name, FieldClass type, @Nullable FieldNode parent) {
        this.name = name;
        this.type = type;
        this.parent = parent;
        this.root = parent == null ? this : parent.root;
    }

    /** Builds the tree of a scope and adds it to {@code scopes}, where lengths and selectors are looked up. */
    static FieldNode expand(Scope scope, FieldClass.Struct type, Map<Scope, FieldNode> scopes) {
        FieldNode root = new FieldNode("", type, null);
        scopes.put(scope, root);
        root.expand(scopes, 0);
        return root;
    }

    private void expand(Map<Scope, FieldNode> scopes, int depth) {
        if (depth > FieldClass.MAX_DEPTH || ++root.fieldCount > MAX_FIELDS) {
            throw new MetadataException(
                    "a type is over the limit of " + FieldClass.MAX_DEPTH + " levels or " + MAX_FIELDS + " fields");
        }
        if (type instanceof FieldClass.Struct struct) {
            struct.members().forEach(member -> add(member.name(), member.type()).expand(scopes, depth + 1));
        } else if (type instanceof FieldClass.Variant variant) {
            sources = resolve(variant.selector(), scopes);
            variant.options()
                    .forEach(option -> add(option.name(), option.type()).expand(scopes, depth + 1));
        } else if (type instanceof FieldClass.Array array) {
            FieldClass.Location length = array.lengthField();
            sources = length == null ? List.of() : resolve(length, scopes);
            add("", array.element()).expand(scopes, depth + 1);
        }
    }

    private FieldNode add(String childName, FieldClass childType) {
        FieldNode child = new FieldNode(childName, childType, this);
        children.add(child);
        return child;
    }

    /**
     * Finds the fields that may hold a length or a selector. Only fields expanded so far are searched, so the result
     * always precedes the array or variant that uses it.
     */
    private List<FieldNode> resolve(FieldClass.Location location, Map<Scope, FieldNode> scopes) {
        List<FieldNode> starts = new ArrayList<>();
        if (location.origin() == null) {
            for (FieldNode outer = parent; outer != null; outer = outer.parent) {
                if (outer.type instanceof FieldClass.Struct) {
                    starts.add(outer);
                }
            }
            starts.subList(0, Math.min(location.up(), starts.size())).clear();
        }
        for (int i = Scope.values().length - 1; i >= 0; i--) {
            Scope scope = Scope.values()[i];
            if (scopes.containsKey(scope) && (location.origin() == null || location.origin() == scope)) {
                starts.add(scopes.get(scope));
            }
        }
        for (FieldNode start : starts) {
            List<FieldNode> found = new ArrayList<>();
            start.collect(location.path(), found);
            if (!found.isEmpty()) {
                return found;
            }
        }
        throw new MetadataException(
                "'" + name + "' refers to '" + String.join(".", location.path()) + "', which is no integer before it");
    }

    private void collect(List<String> path, List<FieldNode> found) {
        if (path.isEmpty() && isInteger()) {
            found.add(this);
        }
        for (FieldNode child : children) {
            if (!path.isEmpty() && child.name.equals(path.get(0))) {
                child.collect(path.subList(1, path.size()), found);
            } else if (!(type instanceof FieldClass.Struct)) {
                child.collect(path, found);
            }
        }
    }

    boolean isInteger() {
        return type instanceof FieldClass.VarInt || (type instanceof FieldClass.Int i && i.bits() <= Long.SIZE);
    }

    Role role() {
        if (type instanceof FieldClass.Int integer) {
            return isInteger() ? integer.role() : Role.NONE;
        }
        return type instanceof FieldClass.VarInt integer ? integer.role() : Role.NONE;
    }

    /** The field at a path of member and option names joined by dots, or null. */
    @Nullable
    FieldNode find(String path) {
        int dot = path.indexOf('.');
        String step = dot < 0 ? path : path.substring(0, dot);
        for (FieldNode child : children) {
            if (child.name.equals(step)) {
                return dot < 0 ? child : child.find(path.substring(dot + 1));
            }
        }
        return null;
    }

    /** Whether the field is inside a variant, so that an event may lack it. */
    boolean isConditional() {
        return parent != null && (parent.type instanceof FieldClass.Variant || parent.isConditional());
    }

    void visit(Consumer<FieldNode> visitor) {
        visitor.accept(this);
        children.forEach(child -> child.visit(visitor));
    }
}
