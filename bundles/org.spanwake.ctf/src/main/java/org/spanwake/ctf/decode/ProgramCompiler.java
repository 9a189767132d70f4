package org.spanwake.ctf.decode;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.spanwake.ctf.model.FieldClass;
import org.spanwake.ctf.model.MetadataException;
import org.spanwake.ctf.model.Role;

/**
 * Compiles a tree of fields into a {@link Program}. It tracks what is known of the position's alignment, so that a run
 * of unselected fields becomes a single skip.
 */
final class ProgramCompiler {
    private final List<Integer> code = new ArrayList<>();
    private final List<long[]> tables = new ArrayList<>();
    private final Map<FieldNode, Integer> sourceRegisters = new IdentityHashMap<>();
    private int registers;
    /** The position is known to be {@code offset} bits past a multiple of this. */
    private int knownAlignment = 1;

    private long offset;
    private long pendingSkip;

    /** Creates a compiler that may allocate registers from {@code firstFreeRegister} on. */
    ProgramCompiler(int firstFreeRegister) {
        registers = firstFreeRegister;
    }

    void absent(int first, int count) {
        op(Op.ABSENT, first, count);
    }

    Program emit(List<FieldNode> roots) {
        roots.forEach(root -> root.visit(this::reserveSourceRegister));
        roots.forEach(this::field);
        op(Op.END);
        return new Program(
                code.stream().mapToInt(Integer::intValue).toArray(), tables.toArray(long[][]::new), registers);
    }

    private void reserveSourceRegister(FieldNode dependent) {
        List<FieldNode> sources = dependent.sources;
        if (sources.size() == 1 && !sources.get(0).registers.isEmpty()) {
            sourceRegisters.put(dependent, sources.get(0).registers.get(0));
        } else if (!sources.isEmpty()) {
            int register = registers++;
            sources.forEach(source -> source.registers.add(register));
            sourceRegisters.put(dependent, register);
        }
    }

    private void field(FieldNode node) {
        align(node.type.alignment());
        if (node.type instanceof FieldClass.Int integer) {
            integer(node, integer);
        } else if (node.type instanceof FieldClass.VarInt integer) {
            op(Op.VARINT, target(node), integer.signed() ? 1 : 0);
            distribute(node, Long.SIZE);
            resetAlignment(8);
        } else if (node.type instanceof FieldClass.Text text) {
            op(Op.STRING, target(node), "\0".getBytes(text.charset()).length);
            resetAlignment(8);
        } else if (node.type instanceof FieldClass.Array array) {
            array(node, array);
        } else if (node.type instanceof FieldClass.Variant variant) {
            variant(node, variant);
        } else {
            node.children.forEach(this::field);
        }
    }

    private void integer(FieldNode node, FieldClass.Int type) {
        if (node.registers.isEmpty()) {
            skip(type.bits());
            return;
        }
        boolean plain = knownAlignment >= 8 && offset % 8 == 0 && type.isPlainLittleEndian();
        int fast =
                switch (plain ? type.bits() : 0) {
                    case 8 -> type.signed() ? Op.BITS : Op.U8;
                    case 16 -> type.signed() ? Op.BITS : Op.U16;
                    case 32 -> type.signed() ? Op.S32 : Op.U32;
                    case 64 -> Op.I64;
                    default -> Op.BITS;
                };
        if (fast == Op.BITS) {
            op(
                    Op.BITS,
                    target(node),
                    type.bits(),
                    type.signed() ? 1 : 0,
                    type.bigEndian() ? 1 : 0,
                    type.reversed() ? 1 : 0);
        } else {
            op(fast, target(node));
        }
        offset += type.bits();
        distribute(node, type.bits());
    }

    /** Copies an integer that was just read to its other registers, and to the clock if it is a timestamp. */
    private void distribute(FieldNode node, int bits) {
        for (int i = 1; i < node.registers.size(); i++) {
            op(Op.COPY, target(node), node.registers.get(i));
        }
        if (node.role() == Role.CLOCK) {
            op(Op.CLOCK, target(node), bits);
        }
    }

    private void array(FieldNode node, FieldClass.Array type) {
        int lengthRegister = sourceRegisters.getOrDefault(node, -1);
        if (!(type.element() instanceof FieldClass.Int element && element.bits() % element.alignment() == 0)) {
            int counter = registers++;
            op(Op.COUNT, counter, lengthRegister, type.length());
            int top = code.size();
            op(Op.REPEAT, counter, 0);
            resetAlignment(1);
            field(node.children.get(0));
            op(Op.JUMP, top);
            code.set(top + 3, code.size());
            resetAlignment(1);
        } else if (lengthRegister >= 0) {
            op(Op.BLOCK, target(node), lengthRegister, 0, element.bits());
            resetAlignment(element.alignment());
        } else if (node.registers.isEmpty()) {
            skip((long) type.length() * element.bits());
        } else {
            op(Op.BLOCK, target(node), -1, type.length(), element.bits());
            offset += (long) type.length() * element.bits();
        }
    }

    private void variant(FieldNode node, FieldClass.Variant type) {
        int table = tables.size();
        tables.add(new long[0]);
        op(Op.SELECT, sourceRegisters.getOrDefault(node, -1), table, -1);
        int otherwise = code.size() - 1;
        int alignmentBefore = knownAlignment;
        long offsetBefore = offset;
        LongStream.Builder rows = LongStream.builder();
        List<Integer> exits = new ArrayList<>();
        for (int i = 0; i < type.options().size(); i++) {
            for (FieldClass.Range range : ranges(type.options().get(i), node.sources.get(0))) {
                rows.add(range.low()).add(range.high()).add(code.size());
            }
            knownAlignment = alignmentBefore;
            offset = offsetBefore;
            field(node.children.get(i));
            op(Op.JUMP, 0);
            exits.add(code.size() - 1);
        }
        if (type.optional()) {
            exits.add(otherwise);
        }
        exits.forEach(exit -> code.set(exit, code.size()));
        tables.set(table, rows.build().toArray());
        resetAlignment(1);
    }

    /** The selector values for which a variant takes this option. */
    static List<FieldClass.Range> ranges(FieldClass.Option option, FieldNode selector) {
        if (!option.ranges().isEmpty() || !(selector.type instanceof FieldClass.Int integer)) {
            return option.ranges();
        }
        return integer.labels().stream()
                .filter(label -> label.name().equals(option.name()))
                .map(FieldClass.Label::range)
                .toList();
    }

    private static int target(FieldNode node) {
        return node.registers.isEmpty() ? Role.NONE.ordinal() : node.registers.get(0);
    }

    private void align(int alignment) {
        if (alignment <= knownAlignment) {
            skip(-offset & (alignment - 1));
        } else {
            op(Op.ALIGN, alignment - 1);
            resetAlignment(alignment);
        }
    }

    /** Records that the position is now known only to be a multiple of {@code alignment}. */
    private void resetAlignment(int alignment) {
        knownAlignment = alignment;
        offset = 0;
    }

    private void skip(long bits) {
        pendingSkip += bits;
        offset += bits;
    }

    private void op(int... words) {
        if (pendingSkip > Integer.MAX_VALUE) {
            throw new MetadataException("a field is over the limit of 256 MiB");
        }
        code.add((int) pendingSkip);
        pendingSkip = 0;
        for (int word : words) {
            code.add(word);
        }
    }
}
