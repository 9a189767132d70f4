package org.spanwake.engine.internal.infer.network;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.kernel.Host;

/**
 * A connection between a client's address and a server's, with its transfers in both directions.
 *
 * @param server the same object for all connections to one listening address
 */
public record Connection(int index, Listener server, Transfers.Direction requests, Transfers.Direction responses) {
    /** Null if the client's host is not traced. */
    public @Nullable Host clientHost() {
        return requests.sender() != null ? requests.sender() : responses.receiver();
    }

    /** Null if the server's host is not traced. */
    public @Nullable Host serverHost() {
        return responses.sender() != null ? responses.sender() : requests.receiver();
    }
}
