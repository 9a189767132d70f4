package org.spanwake.ctf.decode;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.model.FieldClass;
import org.spanwake.ctf.model.Role;

/**
 * A quicker way through the usual event: little-endian fields on whole bytes with no padding, and no variant or
 * sequence. It gives up near the end of its window, and leaves the event to its {@link Program}.
 */
public final class PackedProgram {
    // A step is the bits to skip, a slot, and one of these, or else how many bits of a word are not the integer's.
    private static final int STRING = -1;
    private static final int SIGNED = 1 << 6;
    /** Plus the number of elements. */
    private static final int ARRAY = 1 << 7;

    private static final int MOST_BITS = 1 << 16;

    private final int[] steps;
    private final int tail;
    private final int fixedBits;
    private final long presence;

    private PackedProgram(Builder built) {

        steps = built.steps.build().toArray();
        tail = built.skipped;
        fixedBits = built.fixedBits;
        presence = built.presence;
    }

    /** Null for any other event. Registers from {@code firstSlot} on are slots. */
    static @Nullable PackedProgram of(List<FieldNode> roots, int firstSlot, int slots) {
        Builder builder = new Builder(firstSlot, slots);
        return slots <= Long.SIZE && roots.stream().allMatch(builder::add) ? new PackedProgram(builder) : null;
    }

    /**
     * Fills the {@link Slots} from {@code first} on. The word after them may be overwritten, and the one before them is
     * even if there are none.
     *
     * @return the position in the window after the event, or -1 if it gave up
     */
    int run(PacketBuffer window, int start, long[] out, int first) {
        int last = window.bits - fixedBits;
        if (start > last) {
            return -1;
        }
        out[first - 1] = presence;
        long[] in = window.words;
        int[] code = steps;
        int at = start;
        for (int step = 0; step < code.length; step += 3) {
            at += code[step];
            int slot = first + code[step + 1];
            int form = code[step + 2];
            if (form >= ARRAY) {
                out[slot] = Slots.range(window.origin + at, form - ARRAY);
            } else if (form != STRING) {
                long top = PacketBuffer.read(in, at) << form;
                out[slot] = form >= SIGNED ? top >> form : top >>> form;
            } else {
                int end = nullFrom(in, at, last);
                if (end < 0) {
                    return -1;
                }
                out[slot] = Slots.range(window.origin + at, (end - at) / Byte.SIZE);
                at = end + Byte.SIZE;
            }
        }
        return at + tail;
    }

    private static int nullFrom(long[] in, int from, int before) {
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
                        && (node.registers.isEmpty() || !integer.bigEndian())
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
