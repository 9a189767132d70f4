package org.spanwake.engine.internal.model.spans;

/**
 * A wait for a Java monitor, as its JVM reports it.
 *
 * @param process its process's index
 * @param end when the thread had the monitor
 * @param lastHolder the thread that had it just before, or -1
 */
public record MonitorEntry(int process, long address, int thread, long start, long end, int lastHolder) {}
