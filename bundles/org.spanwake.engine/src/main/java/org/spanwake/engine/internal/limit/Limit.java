package org.spanwake.engine.internal.limit;

/**
 * A CPU limit that held a process.
 *
 * @param period in nanoseconds, or 0 where its timer was not found
 */
public record Limit(String process, long period) {}
