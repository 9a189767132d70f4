package org.spanwake.engine.internal.store;

import java.nio.LongBuffer;

/** A column's page in a memory-mapped file. */
record FilePage(LongBuffer file, int offset) {
    long get(int index) {
        return file.get(offset + index);
    }

    void set(int index, long value) {
        file.put(offset + index, value);
    }

    LongBuffer view(int length) {
        return file.slice(offset, length);
    }
}
