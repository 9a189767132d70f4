package org.spanwake.ctf.decode;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.ctf.model.FieldClass;
import org.spanwake.ctf.model.Role;
import org.spanwake.ctf.model.Scope;
import org.spanwake.ctf.model.StreamClass;

/**
 * Compiles the programs for one stream class, and assigns their registers. A field with a {@link Role} goes to the
 * register numbered by the role's ordinal. Every other integer of the headers gets a register of its own, because any
 * event may refer to it. The fields that a reader selects follow, from {@link #firstSlot()}.
 */
public final class StreamLayout {
    final @Nullable ShortHeader shortHeader;
    private final Map<Scope, FieldNode> scopes = new EnumMap<>(Scope.class);
    private final Set<Role> roles = EnumSet.noneOf(Role.class);
    private final Program packetHeader;
    private final Program packetContext;
    private final Program eventHeader;
    private int registers = Role.values().length;

    public StreamLayout(FieldClass.Struct header, StreamClass stream) {
        packetHeader = compile(Scope.PACKET_HEADER, header);
        packetContext = compile(Scope.PACKET_CONTEXT, stream.packetContext());
        eventHeader = compile(Scope.EVENT_HEADER, stream.eventHeader());
        shortHeader = ShortHeader.of(requireNonNull(scopes.get(Scope.EVENT_HEADER)));
    }

    private Program compile(Scope scope, FieldClass.Struct type) {
        FieldNode root = FieldNode.expand(scope, type, scopes);
        root.visit(node -> {
            if (node.role() != Role.NONE) {
                roles.add(node.role());
                node.registers.add(node.role().ordinal());
            } else if (node.isInteger()) {
                node.registers.add(registers++);
            }
        });
        Program program = new ProgramCompiler(registers).emit(List.of(root));
        registers = program.registers;
        return program;
    }

    public Program packetHeader() {
        return packetHeader;
    }

    public Program packetContext() {
        return packetContext;
    }

    Program eventHeader() {
        return eventHeader;
    }

    public boolean has(Role role) {
        return roles.contains(role);
    }

    /** The register of an integer in the packet context, or -1. */
    public int packetRegister(String name) {
        FieldNode node = requireNonNull(scopes.get(Scope.PACKET_CONTEXT)).find(name);
        return node == null || node.registers.isEmpty() ? -1 : node.registers.get(0);
    }

    public int firstSlot() {
        return registers;
    }

    /** Compiles a program that puts the fields at {@code paths} in consecutive slots and skips the rest of an event. */
    public synchronized EventProgram event(EventClass type, List<String> paths, int entry) {
        Map<Scope, FieldNode> eventScopes = new EnumMap<>(scopes);
        FieldNode common = FieldNode.expand(Scope.COMMON_CONTEXT, type.commonContext(), eventScopes);
        FieldNode specific = FieldNode.expand(Scope.SPECIFIC_CONTEXT, type.specificContext(), eventScopes);
        FieldNode payload = FieldNode.expand(Scope.PAYLOAD, type.payload(), eventScopes);
        ProgramCompiler compiler = new ProgramCompiler(registers + paths.size());
        boolean anyAbsent = false;
        for (int slot = 0; slot < paths.size(); slot++) {
            String path = paths.get(slot);
            FieldNode node;
            if (path.startsWith(EventClass.CONTEXT)) {
                String inside = path.substring(EventClass.CONTEXT.length());
                node = specific.find(inside) != null ? specific.find(inside) : common.find(inside);
            } else {
                node = path.isEmpty() ? null : payload.find(path);
            }
            anyAbsent |= node == null || node.isConditional();
            if (node != null) {
                node.registers.add(registers + slot);
            }
        }
        if (anyAbsent) {
            compiler.absent(registers, paths.size());
        }
        List<FieldNode> roots = List.of(common, specific, payload);
        PackedProgram packed = PackedProgram.of(roots, registers, paths.size());
        return new EventProgram(compiler.emit(roots), packed, entry, paths.size());
    }
}
