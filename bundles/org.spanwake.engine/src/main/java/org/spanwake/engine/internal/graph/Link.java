package org.spanwake.engine.internal.graph;

/**
 * What a wait link stands for.
 *
 * @param resource a futex's address, a peer's address or a file; empty if there is none
 * @param uncertain whether the thread that it leads to is the likeliest holder of a lock, not a proven one
 */
public record Link(Wait kind, String resource, boolean uncertain) {}
