package org.spanwake.engine.internal.store;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A list of strings, stored as UTF-8 in columns so that it can leave the heap. */
public final class TextColumn {
    final LongColumn words;

    /** For each string, the index of its first word in the upper half and its length in bytes in the lower. */
    final LongColumn places;

    public TextColumn() {
        this(new LongColumn(), new LongColumn());
    }

    TextColumn(LongColumn words, LongColumn places) {
        this.words = words;
        this.places = places;
    }

    /** Returns the index of the new string. */
    public int add(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        places.add(IntColumn.pair(bytes.length, words.size()));
        for (ByteBuffer in = ByteBuffer.wrap(Arrays.copyOf(bytes, padded(bytes.length))); in.hasRemaining(); ) {
            words.add(in.getLong());
        }
        return places.size() - 1;
    }

    public int size() {
        return places.size();
    }

    public String get(int index) {
        int length = IntColumn.half(places.get(index), 0);
        ByteBuffer out = ByteBuffer.allocate(padded(length));
        for (int word = IntColumn.half(places.get(index), 1); out.hasRemaining(); word++) {
            out.putLong(words.get(word));
        }
        return new String(out.array(), 0, length, StandardCharsets.UTF_8);
    }

    private static int padded(int bytes) {
        return bytes + Long.BYTES - 1 & -Long.BYTES;
    }
}
