package org.spanwake.engine.internal.source;

/**
 * A descriptor that a state dump found open.
 *
 * @param flags as given to {@code open}
 * @param name as in /proc/PID/fd
 */
public record ListedDescriptor(long time, int pid, int descriptor, long flags, String name) {}
