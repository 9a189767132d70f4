package org.spanwake.ctf;

import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.decode.Bits;

/** Decodes strings, and caches short ones, because thread and operation names repeat in nearly every event. */
final class TextCache {
    private static final int SIZE = 4096;
    private static final int WORDS = 4;

    private final long[] keys = new long[SIZE * WORDS];
    private final @Nullable String[] texts = new String[SIZE];
    private final long[] words = new long[WORDS];

    String get(ByteBuffer data, int start, int capacity, Charset charset) {
        int count = charset == StandardCharsets.UTF_8 && start + WORDS * Long.BYTES <= data.limit()
                ? readWords(data, start, capacity)
                : 0;
        if (count == 0) {
            return decode(data, start, capacity, charset);
        }
        long hash = 0;
        for (int i = 0; i < count; i++) {
            hash = (hash + words[i]) * 0x9E37_79B9_7F4A_7C15L;
        }
        int index = (int) (hash >>> Long.numberOfLeadingZeros(SIZE - 1));
        String text = texts[index];
        for (int i = 0; i < count; i++) {
            text = keys[index * WORDS + i] == words[i] ? text : null;
        }
        if (text == null) {
            text = decode(data, start, capacity, charset);
            texts[index] = text;
            System.arraycopy(words, 0, keys, index * WORDS, count);
        }
        return text;
    }

    /**
     * Copies the text into {@code words} as the cache key, padded with at least one null. Returns the number of words,
     * or 0 if the text is too long to cache.
     */
    private int readWords(ByteBuffer data, int start, int capacity) {
        for (int i = 0; i < WORDS; i++) {
            long word = data.getLong(start + i * Long.BYTES);
            int length = Math.min(Bits.bytesBeforeNull(word), capacity - i * Long.BYTES);
            if (length < Long.BYTES) {
                words[i] = word & (1L << length * Byte.SIZE) - 1;
                return i + 1;
            }
            words[i] = word;
        }
        return 0;
    }

    private static String decode(ByteBuffer data, int start, int capacity, Charset charset) {
        byte[] bytes = new byte[capacity];
        data.get(start, bytes);
        String text = new String(bytes, charset);
        int end = text.indexOf(0);
        return end < 0 ? text : text.substring(0, end);
    }
}
