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

    long[] copy() {
        long[] values = new long[LongColumn.PAGE];
        file.get(offset, values);
        return values;
    }
}
