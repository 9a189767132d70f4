package org.spanwake.engine.internal.model.kernel;

import org.jspecify.annotations.Nullable;

/**
 * A descriptor that may be a socket: it is read from, and is not known to be a file. It is known to be a socket once a
 * write to it sends a packet.
 */
public final class Socket {
    /** The flow that it writes, or null while that is not known. */
    public @Nullable ObservedFlow outgoing;

    /** The flow that it reads, or null while that is not known. */
    public @Nullable Flow incoming() {
        return outgoing == null ? null : outgoing.endToEnd().reversed();
    }
}
