package org.spanwake.engine.internal.kernel;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A descriptor that is read from and is not known to be a file. It proves a socket when writing to it sends a packet.
 */
public final class Socket implements Serializable {
    private static final long serialVersionUID = 1L;

    @Nullable
    Flow incoming;

    /** The flow that it reads, or null if that is not known. */
    public @Nullable Flow incoming() {
        return incoming;
    }
}
