package org.spanwake.cli.rings;

import java.io.IOException;

/** Receives what a {@link Drainer} reads, from one thread at a time. */
public interface RingSink {
    void accept(RingEntry entry) throws IOException;

    /** Every ring has been read up to a time. The first call tells when the recording began. */
    void reached(long time) throws IOException;
}
