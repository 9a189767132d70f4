package org.spanwake.ctf;

import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Decodes text, and remembers some: thread and operation names repeat in nearly every event. */
final class TextCache {
    private static final int SIZE = 1024;

    private record Entry(byte[] bytes, String text) {}

    private final @Nullable Entry[] entries = new Entry[SIZE];

    String get(ByteBuffer data, int start, int capacity, Charset charset) {
        if (!charset.equals(StandardCharsets.UTF_8)) {
            String text = new String(copy(data, start, capacity), charset);
            return text.indexOf(0) < 0 ? text : text.substring(0, text.indexOf(0));
        }
        int length = 0;
        int hash = 0;
        for (; length < capacity && data.get(start + length) != 0; length++) {
            hash = 31 * hash + data.get(start + length);
        }
        int index = (hash ^ (hash >>> 10)) & (SIZE - 1);
        Entry entry = entries[index];
        if (entry == null || !matches(entry.bytes(), data, start, length)) {
            byte[] bytes = copy(data, start, length);
            entry = new Entry(bytes, new String(bytes, charset));
            entries[index] = entry;
        }
        return entry.text();
    }

    private static boolean matches(byte[] bytes, ByteBuffer data, int start, int length) {
        if (bytes.length != length) {
            return false;
        }
        for (int i = 0; i < length; i++) {
            if (bytes[i] != data.get(start + i)) {
                return false;
            }
        }
        return true;
    }

    private static byte[] copy(ByteBuffer data, int start, int length) {
        byte[] bytes = new byte[length];
        data.get(start, bytes);
        return bytes;
    }
}
