package org.spanwake.engine.internal.source.lttng;

import static java.util.Objects.requireNonNull;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.Event;

/** The text of a sync event, as bytes. Nearly all of it is ids in hex, so no string is made of it. */
final class Message {
    /** The value of each hex digit, and -1 for any other byte. */
    private static final byte[] DIGITS = new byte[256];

    static {
        for (int character = 0; character < DIGITS.length; character++) {
            DIGITS[character] = (byte) (HexFormat.isHexDigit(character) ? HexFormat.fromHexDigit(character) : -1);
        }
    }

    /** The fields in hex all lie within this many bytes. */
    private final byte[] head = new byte[80];

    private final int slot;
    private @Nullable Event event;
    private int length;

    Message(int slot) {
        this.slot = slot;
    }

    /** Makes this the message of an event, for as long as that is handled. */
    Message of(Event current) {
        event = current;
        length = current.copyText(slot, head);
        return this;
    }

    /** Parses a hex number, which must be followed by a space or by the end of the message. */
    long hex(int from, int digits) {
        if (from + digits < length && head[from + digits] != ' ') {
            throw new IllegalArgumentException("a number is too long");
        }
        return digits(from, digits);
    }

    /** Parses hex digits, whatever follows them. */
    long digits(int from, int count) {
        long value = 0;
        int all = from + count > length ? -1 : 0;
        for (int at = from; at < from + count; at++) {
            int digit = DIGITS[head[at] & 0xFF];
            all |= digit;
            value = value << 4 | digit;
        }
        if (all < 0) {
            throw new IllegalArgumentException("a number is not in hex");
        }
        return value;
    }

    /** The text from a place on. All before that must have been parsed. */
    String rest(int from) {
        return from >= length ? "" : requireNonNull(event).text(slot, from);
    }
}
