package org.spanwake.engine.internal.graph;

import java.io.Serializable;

/**
 * What a wait link stands for.
 *
 * @param resource a futex's address, a peer's address or a file; empty if there is none
 * @param uncertain whether the thread that it leads to is the likeliest holder of a lock, not a proven one; or, for a
 *     queue, whether the task may not have been ready for all of the wait
 */
public record Link(Wait kind, String resource, boolean uncertain) implements Serializable {}
