package org.spanwake.ctf.decode;

import java.util.Arrays;
import java.util.function.LongUnaryOperator;

/**
 * A buffer of decoded events, packed into one array of longs so that no event needs an object. Each event is a word for
 * its time, a word for its selection entry number and its count of slots, and then its {@link Slots}.
 */
public final class DecodedEvents {
    public static final int HEAD_WORDS = 2;
    private static final int FULL_WORDS = 1 << 14;

    public long[] words = {};

    /** How many of the words are in use. */
    public int size;

    public boolean isFull() {
        return size >= FULL_WORDS;
    }

    /** Makes room for one more event, plus a spare word. Returns the index of its first slot. */
    public int reserve(int slots) {
        int first = size + HEAD_WORDS + Slots.presenceWords(slots);
        if (first + slots >= words.length) {
            words = Arrays.copyOf(words, first + slots + Math.min(2 * first, FULL_WORDS / 4));
        }
        return first;
    }

    /** Appends the event whose slots were filled in after {@link #reserve}. */
    public void add(long time, int entry, int slots) {
        words[size] = time;
        words[size + 1] = (long) entry << Integer.SIZE | slots;
        size += HEAD_WORDS + Slots.presenceWords(slots) + slots;
    }
    /** Converts the time of each event from word index {@code from} onwards. */
    public void changeTimes(int from, LongUnaryOperator change) {
        long[] all = words;
        for (int at = from; at < size; ) {
            all[at] = change.applyAsLong(all[at]);
            int slots = (int) all[at + 1];
            at += HEAD_WORDS + Slots.presenceWords(slots) + slots;
        }
    }
}
