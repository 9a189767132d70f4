package org.spanwake.ctf;

import static java.util.Objects.requireNonNull;

import java.nio.charset.Charset;
import java.util.List;
import java.util.Objects;
import org.spanwake.ctf.decode.Bits;
import org.spanwake.ctf.decode.Machine;
import org.spanwake.ctf.model.FieldClass;

/** The event that a stream stands on. The object is reused: it is valid only while its handler runs. */
public final class Event {
    private final Machine machine;
    private final int firstSlot;
    private final TextCache texts = new TextCache();
    private List<FieldClass> types = List.of();
    private long time;
    private int cpu;

    Event(Machine machine, int firstSlot) {
        this.machine = machine;
        this.firstSlot = firstSlot;
    }

    void set(List<FieldClass> fieldTypes, long unixNanos, int packetCpu) {
        types = fieldTypes;
        time = unixNanos;
        cpu = packetCpu;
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
        return machine.has(firstSlot + slot);
    }

    public long integer(int slot) {
        return machine.value(firstSlot + slot);
    }

    public long integer(int slot, long fallback) {
        return has(slot) ? integer(slot) : fallback;
    }

    /** The text up to its first null. Recently seen texts are returned without allocation. */
    public String text(int slot) {
        FieldClass type = types.get(slot);
        Charset charset = type instanceof FieldClass.Text text ? text.charset() : ((FieldClass.Array) type).charset();
        return texts.get(machine.data(), (int) (integer(slot) >>> 3), length(slot), requireNonNull(charset));
    }

    /** The number of elements in an array. */
    public int length(int slot) {
        return machine.extent(firstSlot + slot);
    }

    public long element(int slot, int index) {
        FieldClass.Int type = (FieldClass.Int) ((FieldClass.Array) types.get(slot)).element();
        long position = integer(slot) + (long) Objects.checkIndex(index, length(slot)) * type.bits();
        return Bits.read(machine.data(), position, type.bits(), type.signed(), type.bigEndian());
    }
}
