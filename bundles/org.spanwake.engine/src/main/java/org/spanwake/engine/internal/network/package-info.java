/**
 * Turns packets into conversations: connections with a client and a server, and the requests and responses on them.
 * Depends on the hosts and their kernel histories.
 */
@NullMarked
package org.spanwake.engine.internal.network;

import org.jspecify.annotations.NullMarked;
