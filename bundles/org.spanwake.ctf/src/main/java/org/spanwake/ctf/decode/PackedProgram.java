package org.spanwake.ctf.decode;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.model.FieldClass;
import org.spanwake.ctf.model.Role;

/**
 * A faster alternative to a {@link Program} for the usual event: little-endian fields on whole bytes with no padding,
 * and no variant or sequence. Near the end of the {@link PacketBuffer} it gives up, and leaves the event to the {@code
 * Program}.
 */
public final class PackedProgram {
    // A step is three ints: the bits to skip, the slot to fill, and the field's form. The form is STRING, or ARRAY plus
    // a length, or for an integer 64 minus its width, plus SIGNED if it is signed.
    private static final int STRING = -1;
    private static final int SIGNED = 1 << 6;
    /** The form of an array is this plus its number of elements. */
    private static final int ARRAY = 1 << 7;

    private static final int MOST_BITS = 1 << 16;

    private final int[] steps;
    private final int trailingBits;
    private final int fixedBits;
    private final long presence;

    private PackedProgram(Builder builder) {

        steps = builder.steps.build().toArray();
        trailingBits = builder.skipped;
        fixedBits = builder.fixedBits;
        presence = builder.presence;
    }

    /**
     * Compiles an event's fields, or returns null if their layout does not allow a packed program. Registers from
     * {@code firstSlot} on are slots.
     */
    static @Nullable PackedProgram of(List<FieldNode> roots, int firstSlot, int slots) {
        Builder builder = new Builder(firstSlot, slots);
        return slots <= Long.SIZE && roots.stream().allMatch(builder::add) ? new PackedProgram(builder) : null;
    }

    /**
     * Decodes one event into the {@link Slots} from index {@code first} on. The word after the slots may be
     * overwritten. The word before them is always overwritten, even if there are no slots.
     *
     * @return the bit position in the buffer after the event, or -1 if it gave up
     */
    int run(PacketBuffer buffer, int start, long[] out, int first) {
        int last = buffer.bits - fixedBits;
        if (start > last) {
            return -1;
        }
        out[first - 1] = presence;
        long[] in = buffer.words;
        int[] code = steps;
        int at = start;
        for (int step = 0; step < code.length; step += 3) {
            at += code[step];
            int slot = first + code[step + 1];
            int form = code[step + 2];
            if (form >= ARRAY) {
                out[slot] = Slots.range(buffer.origin + at, form - ARRAY);
            } else if (form != STRING) {
                long top = PacketBuffer.read(in, at) << form;
                out[slot] = form >= SIGNED ? top >> form : top >>> form;
            } else {
                int end = findNull(in, at, last);
                if (end < 0) {
                    return -1;
                }
                out[slot] = Slots.range(buffer.origin + at, (end - at) / Byte.SIZE);
                at = end + Byte.SIZE;
            }
        }
        return at + trailingBits;
    }

    private static int findNull(long[] in, int from, int before) {
        for (int at = from; at < before - Long.SIZE; at += Long.SIZE) {
            int length = Bits.bytesBeforeNull(PacketBuffer.read(in, at));
            if (length < Long.BYTES) {
                return at + length * Byte.SIZE;
            }
        }
        return -1;
    }

    private static final class Builder {
        private final IntStream.Builder steps = IntStream.builder();
        private final int firstSlot;
        private final int slots;
        private int skipped;
        private int fixedBits;
        private long presence;

        Builder(int firstSlot, int slots) {
            this.firstSlot = firstSlot;
            this.slots = slots;
        }

        boolean add(FieldNode node) {
            if (node.type.alignment() > Byte.SIZE || node.registers.size() > 1) {
                return false;
            } else if (node.type instanceof FieldClass.Int integer) {
                return node.role() == Role.NONE
                        && (node.registers.isEmpty() || integer.isPlainLittleEndian())
                        && integer.bits() % Byte.SIZE == 0
                        && fixed(node, Long.SIZE - integer.bits() | (integer.signed() ? SIGNED : 0), integer.bits());
            } else if (node.type instanceof FieldClass.Array array) {
                return array.lengthField() == null
                        && array.element() instanceof FieldClass.Int element
                        && element.bits() % Byte.SIZE == 0
                        && fixed(node, ARRAY + array.length(), (long) array.length() * element.bits());
            } else if (node.type instanceof FieldClass.Text text && text.charset() == StandardCharsets.UTF_8) {
                step(node, STRING);
                return true;
            }
            return node.type instanceof FieldClass.Struct
                    && node.children.stream().allMatch(this::add);
        }

        private boolean fixed(FieldNode node, int form, long bits) {
            if (bits > MOST_BITS - fixedBits) {
                return false;
            }
            if (!node.registers.isEmpty()) {
                step(node, form);
            }
            skipped += (int) bits;
            fixedBits += (int) bits;
            return true;
        }

        private void step(FieldNode node, int form) {
            int slot = node.registers.isEmpty() ? slots : node.registers.get(0) - firstSlot;
            presence |= node.registers.isEmpty() ? 0 : 1L << slot;
            steps.add(skipped).add(slot).add(form);
            skipped = 0;
        }
    }
}
