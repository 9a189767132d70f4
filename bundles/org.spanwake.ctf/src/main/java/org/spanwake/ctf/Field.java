package org.spanwake.ctf;

import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.model.EventClass;
import org.spanwake.ctf.model.FieldClass;

/**
 * Names a field that a reader wants decoded, by its path (see {@link EventClass#field}) and the shape that it must
 * have.
 */
public record Field(String path, Shape shape, boolean required) {
    /** What can be read from a field. */
    public enum Shape {
        INTEGER,
        TEXT,
        INTEGERS;

        /** The shape of a field class, or null if it cannot be selected. */
        public static @Nullable Shape of(@Nullable FieldClass type) {
            if (type instanceof FieldClass.Array array) {
                boolean packed = array.element() instanceof FieldClass.Int element
                        && element.bits() <= Long.SIZE
                        && element.bits() % element.alignment() == 0;
                return array.charset() != null ? TEXT : packed ? INTEGERS : null;
            }
            if (type instanceof FieldClass.VarInt || (type instanceof FieldClass.Int i && i.bits() <= Long.SIZE)) {
                return INTEGER;
            }
            return type instanceof FieldClass.Text ? TEXT : null;
        }
    }

    public static Field integer(String path) {
        return new Field(path, Shape.INTEGER, true);
    }

    public static Field text(String path) {
        return new Field(path, Shape.TEXT, true);
    }

    public static Field integers(String path) {
        return new Field(path, Shape.INTEGERS, true);
    }

    /** The same field, read as absent from events that lack it or have it in another shape. */
    public Field optional() {
        return new Field(path, shape, false);
    }

    public boolean isIn(EventClass type) {
        return Shape.of(type.field(path)) == shape;
    }
}
