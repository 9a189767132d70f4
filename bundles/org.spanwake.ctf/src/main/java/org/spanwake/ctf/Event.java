package org.spanwake.ctf;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.spanwake.ctf.decode.Bits;
import org.spanwake.ctf.decode.Slots;
import org.spanwake.ctf.model.FieldClass;

/**
 * Gives a handler the fields of the current event, by slot: a field's position in {@link Selection#add}. The object is
 * reused, so it is valid only while the handler runs.
 */
public final class Event {
    private final TextCache texts;
    private final Selection.Entry[] entries;
    private final int cpu;
    private long[] words = {};
    private ByteBuffer data = ByteBuffer.allocate(0);
    private int entry;
    private int firstSlot;
    private long time;

    Event(int cpu, Selection.Entry[] entries, TextCache texts) {
        this.cpu = cpu;
        this.entries = entries;
        this.texts = texts;
    }

    void load(Batch batch) {
        words = batch.events.words;
        data = batch.data;
    }

    /** Points this object at one decoded event of the batch, and calls that event's handler. */
    void handle(int entryNumber, long unixNanos, int first) {
        entry = entryNumber;
        time = unixNanos;
        firstSlot = first;
        entries[entryNumber].handler().accept(this);
    }

    /** The event's time in Unix nanoseconds. */
    public long time() {
        return time;
    }

    /** The packet's {@code cpu_id}, or -1. */
    public int cpu() {
        return cpu;
    }

    /**
     * Whether the event has this field. False for an optional field that the class lacks, and for a field in a
     * variant's option that was not taken.
     */
    public boolean has(int slot) {
        return Slots.has(words, firstSlot, slot);
    }

    public long integer(int slot) {
        return words[firstSlot + slot];
    }

    public long integer(int slot, long fallback) {
        return has(slot) ? integer(slot) : fallback;
    }

    /** The text up to its first null. Recently seen texts are returned without allocation. */
    public String text(int slot) {
        return texts.get(data, start(slot), length(slot), charset(slot));
    }

    /** The text without its first characters, which must be ASCII. */
    public String text(int slot, int skipped) {
        return charset(slot) == StandardCharsets.UTF_8
                ? texts.get(data, start(slot) + skipped, length(slot) - skipped, StandardCharsets.UTF_8)
                : text(slot).substring(skipped);
    }

    /** Copies as much of the text as fits, in UTF-8, and returns how many bytes that is. */
    public int copyText(int slot, byte[] to) {
        if (entries[entry].types()[slot] instanceof FieldClass.Text text && text.charset() == StandardCharsets.UTF_8) {
            int count = Math.min(length(slot), to.length);
            data.get(start(slot), to, 0, count);
            return count;
        }
        byte[] bytes = text(slot).getBytes(StandardCharsets.UTF_8);
        System.arraycopy(bytes, 0, to, 0, Math.min(bytes.length, to.length));
        return Math.min(bytes.length, to.length);
    }

    private int start(int slot) {
        return (int) (Slots.position(integer(slot)) >>> 3);
    }

    private Charset charset(int slot) {
        FieldClass type = entries[entry].types()[slot];
        return requireNonNull(
                type instanceof FieldClass.Text text ? text.charset() : ((FieldClass.Array) type).charset());
    }

    /** The number of elements in an array; -1 if the event does not have it. */
    public int length(int slot) {
        return has(slot) ? Slots.extent(integer(slot)) : -1;
    }

    public long element(int slot, int index) {
        FieldClass.Int type =
                (FieldClass.Int) ((FieldClass.Array) entries[entry].types()[slot]).element();
        long position = Slots.position(integer(slot)) + (long) Objects.checkIndex(index, length(slot)) * type.bits();
        return Bits.read(data, position, type.bits(), type.signed(), type.bigEndian(), type.reversed());
    }
}
