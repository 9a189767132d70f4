package org.spanwake.engine.internal.source.golang;

import java.nio.charset.StandardCharsets;

/** A batch's bytes, and a position in them. */
final class Batch {
    /** The thread of a batch that no thread wrote for itself. */
    static final long NO_THREAD = -1;

    final long generation;
    final long thread;
    final long ticks;
    private final byte[] bytes;
    private int at;

    Batch(long generation, long thread, long ticks, byte[] bytes) {
        this.generation = generation;
        this.thread = thread;
        this.ticks = ticks;
        this.bytes = bytes;
    }

    /** The type of its first event, which tells what it holds. */
    EventType content() {
        return bytes.length == 0 ? EventType.NONE : EventType.of(bytes[0]);
    }

    boolean hasMore() {
        return at < bytes.length;
    }

    int nextByte() throws DamageException {
        if (!hasMore()) {
            throw new DamageException("a batch ends inside an event");
        }
        return Byte.toUnsignedInt(bytes[at++]);
    }

    void expect(EventType type) throws DamageException {
        if (nextByte() != type.ordinal()) {
            throw new DamageException("a table has an entry of another kind");
        }
    }

    /** Reads an unsigned number, of seven bits to a byte. */
    long number() throws DamageException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int next = nextByte();
            value |= (next & 0x7FL) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        throw new DamageException("a number has more than 64 bits");
    }

    /** Reads how many things follow, each of at least a byte. */
    int count() throws DamageException {
        long count = number();
        if (count < 0 || count > bytes.length - at) {
            throw new DamageException("an entry is longer than its batch");
        }
        return (int) count;
    }

    String text() throws DamageException {
        int length = count();
        at += length;
        return new String(bytes, at - length, length, StandardCharsets.UTF_8);
    }
}
