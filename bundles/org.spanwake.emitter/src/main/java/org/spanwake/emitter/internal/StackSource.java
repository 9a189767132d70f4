package org.spanwake.emitter.internal;

import java.io.Closeable;
import java.io.IOException;

/**
 * One run of a profiler, which is created running. The message of an {@code IOException} tells the user why there are
 * no more stacks. Closing it stops the profiler, and then passes on the rest.
 */
public interface StackSource extends Closeable {
    /** Takes the profiler's files, one after another. */
    interface ChunkSink {
        /** The length of a file's header. The bytes at this offset begin a new file. */
        int HEADER = 68;

        /** Appends to the file, or with the offset 0 replaces its header, which makes the bytes so far valid. */
        void write(int offset, byte[] bytes) throws IOException;
    }

    /** Passes on what is new. Called several times a second. */
    void poll() throws IOException;
}
