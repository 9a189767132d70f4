package org.spanwake.ctf;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Objects;
import org.spanwake.ctf.decode.Bits;
import org.spanwake.ctf.decode.Machine;
import org.spanwake.ctf.model.FieldClass;

/** The event that a stream stands on. The object is reused: it is valid only while its handler runs. */
public final class Event {
    private final TextCache texts;
    private final int cpu;
    private long[] values = {};
    private int[] extents = {};
    private ByteBuffer data = ByteBuffer.allocate(0);
    private FieldClass[] types = {};
    private int firstSlot;
    private long time;

    Event(int cpu, TextCache texts) {
        this.cpu = cpu;
        this.texts = texts;
    }

    void load(Batch batch) {
        values = batch.values;
        extents = batch.extents;
        data = batch.data;
    }

    void set(FieldClass[] fieldTypes, long unixNanos, int first) {
        types = fieldTypes;
        time = unixNanos;
        firstSlot = first;
    }

    /** Unix nanoseconds. */
    public long time() {
        return time;
    }

    /** The packet's {@code cpu_id}, or -1. */
    public int cpu() {
        return cpu;
    }

    /** False for an optional field that the class lacks, and for one in a variant's option that was not taken. */
    public boolean has(int slot) {
        return extents[firstSlot + slot] != Machine.ABSENT;
    }

    public long integer(int slot) {
        return values[firstSlot + slot];
    }

    public long integer(int slot, long fallback) {
        return has(slot) ? integer(slot) : fallback;
    }

    /** The text up to its first null. Recently seen texts are returned without allocation. */
    public String text(int slot) {
        FieldClass type = types[slot];
        Charset charset = type instanceof FieldClass.Text text ? text.charset() : ((FieldClass.Array) type).charset();
        return texts.get(data, (int) (integer(slot) >>> 3), length(slot), requireNonNull(charset));
    }

    /** The number of elements in an array. */
    public int length(int slot) {
        return extents[firstSlot + slot];
    }

    public long element(int slot, int index) {
        FieldClass.Int type = (FieldClass.Int) ((FieldClass.Array) types[slot]).element();
        long position = integer(slot) + (long) Objects.checkIndex(index, length(slot)) * type.bits();
        return Bits.read(data, position, type.bits(), type.signed(), type.bigEndian());
    }
}
