package org.spanwake.cli.rings;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Asks the writer of one ring for its runtime's own trace, and takes that in. It is called by one thread at a time,
 * and closed after the last drain. An {@code IOException} ends the recording of the ring.
 */
public interface RingTap extends Closeable {
    /** Makes a tap for each ring that is to have one. */
    interface Factory {
        @Nullable
        RingTap open(long pid, long clockShift) throws IOException;
    }

    /** The bytes 130 to 135 of the ring's header. They become 0 when the ring is turned off. */
    interface Header {
        int get(int offset);

        void put(int offset, int value) throws IOException;
    }

    /** Takes each record that is no sync event. Its body is little-endian, may have padding, and is not to be kept. */
    void accept(int kind, int flags, long time, ByteBuffer body) throws IOException;

    /** Called before the ring is turned on, and after each drain until it is turned off. */
    void signal(Header header) throws IOException;

    /** Whether nothing more will come. The recorder waits a little for this, once it has turned the ring off. */
    boolean isFinished();
}
