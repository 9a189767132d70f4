package org.spanwake.ctf.decode;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.model.FieldClass;
import org.spanwake.ctf.model.Role;

/**
 * The layout of LTTng's usual event header, which can be decoded with one read: an id up to {@code highestId}, then the
 * low bits of the clock. A higher id means that a longer header follows.
 *
 * @param clockOffset in bits from the header's start
 */
record ShortHeader(int alignment, int idBits, long highestId, int clockOffset, int clockBits) {
    /** Recognises the layout in a stream's event header. Returns null for a header of any other shape. */
    static @Nullable ShortHeader of(FieldNode header) {
        List<FieldNode> members = header.children;
        if (members.size() != 2
                || header.type.alignment() < Byte.SIZE
                || !(members.get(0).type instanceof FieldClass.Int id && isPlain(id, Role.EVENT_CLASS))
                || !(members.get(1).type instanceof FieldClass.Variant variant)
                || variant.options().isEmpty()
                || !members.get(1).sources.equals(List.of(members.get(0)))
                || !(variant.options().get(0).type() instanceof FieldClass.Struct form
                        && form.members().size() == 1)
                || !(form.members().get(0).type() instanceof FieldClass.Int clock && isPlain(clock, Role.CLOCK))) {
            return null;
        }
        List<FieldClass.Range> ids = ProgramCompiler.ranges(variant.options().get(0), members.get(0));
        int offset = (id.bits() + form.alignment() - 1) & -form.alignment();
        return ids.size() == 1
                        && ids.get(0).low() == 0
                        && form.alignment() <= header.type.alignment()
                        && offset + clock.bits() <= Long.SIZE
                ? new ShortHeader(header.type.alignment(), id.bits(), ids.get(0).high(), offset, clock.bits())
                : null;
    }

    private static boolean isPlain(FieldClass.Int integer, Role role) {
        return integer.role() == role
                && integer.isPlainLittleEndian()
                && !integer.signed()
                && integer.bits() < (role == Role.CLOCK ? Long.SIZE : Integer.SIZE - 1);
    }
}
