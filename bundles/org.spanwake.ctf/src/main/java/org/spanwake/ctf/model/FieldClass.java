package org.spanwake.ctf.model;

import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The type of a field, which says how it is laid out in a packet. Sizes and alignments are in bits. */
public sealed interface FieldClass {
    /** How deep structures, arrays and variants may nest. Real tracers stay under ten. */
    int MAX_DEPTH = 64;

    int alignment();

    /**
     * A fixed-length integer, enumeration, boolean or bit array. A floating-point number is read as its raw bits.
     *
     * @param reversed whether its bits are in the opposite of its byte order's usual order, which CTF 2 allows
     */
    record Int(
            int bits, int alignment, boolean signed, boolean bigEndian, boolean reversed, Role role, List<Label> labels)
            implements FieldClass {
        public static final Int BYTE = new Int(8, 8, false, false, false, Role.NONE, List.of());

        public Int {
            if (bits < 1) {
                throw new MetadataException("an integer has " + bits + " bits");
            }
            checkAlignment(alignment);
        }

        /** Whether it is little-endian with the usual order of bits, which the fast ways of reading need. */
        public boolean isPlainLittleEndian() {
            return !bigEndian && !reversed;
        }

        public Int withRole(Role newRole) {
            return new Int(bits, alignment, signed, bigEndian, reversed, newRole, labels);
        }

        public Int withLabels(List<Label> newLabels) {
            return new Int(bits, alignment, signed, bigEndian, reversed, role, newLabels);
        }
    }

    /** An LEB128 integer. */
    record VarInt(boolean signed, Role role) implements FieldClass {
        @Override
        public int alignment() {
            return 8;
        }
    }

    /** A null-terminated string. */
    record Text(Charset charset) implements FieldClass {
        @Override
        public int alignment() {
            return 8;
        }
    }

    /** An array of {@code length} elements, or of as many as {@code lengthField} says. With a charset it is text. */
    record Array(
            FieldClass element,
            int length,
            @Nullable Location lengthField,
            @Nullable Charset charset,
            int alignment) implements FieldClass {
        public Array {
            if (length < 0) {
                throw new MetadataException("an array has " + length + " elements");
            }
            checkAlignment(alignment);
            alignment = Math.max(alignment, element.alignment());
        }
    }

    record Struct(List<Member> members, int alignment) implements FieldClass {
        public static final Struct EMPTY = new Struct(List.of(), 1);

        public Struct {
            checkAlignment(alignment);
            for (Member member : members) {
                alignment = Math.max(alignment, member.type().alignment());
            }
        }
    }

    /** One of several layouts. If the selector matches no option, an {@code optional} variant is empty. */
    record Variant(Location selector, List<Option> options, boolean optional) implements FieldClass {
        @Override
        public int alignment() {
            return 1;
        }
    }

    record Member(String name, FieldClass type) {}

    /** One layout of a variant. With no ranges, it is chosen when the selector's label has the option's name. */
    record Option(String name, List<Range> ranges, FieldClass type) {}

    record Label(String name, Range range) {}

    /** A range of integers, both bounds included. The bounds hold the bits of a signed or of an unsigned number. */
    record Range(long low, long high) {}

    /**
     * A reference to the field that holds an array's length or a variant's selector. Without an origin, the path is
     * looked up in the enclosing structures, starting {@code up} levels out.
     */
    record Location(@Nullable Scope origin, int up, List<String> path) {}

    private static void checkAlignment(int alignment) {
        if (Integer.bitCount(alignment) != 1 || alignment < 1) {
            throw new MetadataException("the alignment " + alignment + " is not a power of two");
        }
    }
}
