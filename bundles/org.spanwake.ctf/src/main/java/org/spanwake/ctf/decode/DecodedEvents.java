package org.spanwake.ctf.decode;

import java.util.Arrays;
import java.util.function.LongUnaryOperator;

/**
 * Decoded events, one after the other. Each is its time, then its entry and its number of slots, then its {@link
 * Slots}.
 */
public final class DecodedEvents {
    public static final int HEAD_WORDS = 2;
    private static final int FULL_WORDS = 1 << 14;

    public long[] words = {};

    /** In words. */
    public int size;

    public boolean isFull() {
        return size >= FULL_WORDS;
    }

    /** Makes room for a record, and a spare word. Returns the place of its first slot. */
    public int reserve(int slots) {
        int first = size + HEAD_WORDS + Slots.presenceWords(slots);
        if (first + slots >= words.length) {
            words = Arrays.copyOf(words, first + slots + Math.min(2 * first, FULL_WORDS / 4));
        }
        return first;
    }

    /** Keeps the record whose slots have been filled. */
    public void add(long time, int entry, int slots) {
        words[size] = time;
        words[size + 1] = (long) entry << Integer.SIZE | slots;
        size += HEAD_WORDS + Slots.presenceWords(slots) + slots;
    }
    /** Of the records from a place on. */
    public void changeTimes(int from, LongUnaryOperator change) {
        long[] all = words;
        for (int at = from; at < size; ) {
            all[at] = change.applyAsLong(all[at]);
            int slots = (int) all[at + 1];
            at += HEAD_WORDS + Slots.presenceWords(slots) + slots;
        }
    }
}
