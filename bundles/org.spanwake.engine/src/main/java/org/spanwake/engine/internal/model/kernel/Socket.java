package org.spanwake.engine.internal.model.kernel;

import org.jspecify.annotations.Nullable;

/**
 * A descriptor that is read from and is not known to be a file. It proves a socket when writing to it sends a packet.
 */
public final class Socket {
    /** The flow that it reads, or null while that is not known. */
    public @Nullable Flow incoming;
}
