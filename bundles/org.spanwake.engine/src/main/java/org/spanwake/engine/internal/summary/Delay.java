package org.spanwake.engine.internal.summary;

/** A kind of lost time that has a culprit. Kinds overlap: the holder of a lock may be waiting for a disk. */
public enum Delay {
    /** The culprit is the limited process, with the limit's period. */
    THROTTLING,
    /** The culprit is the process that had the CPU, for no request. */
    NEIGHBOUR,
    /** Other requests, or the process's own threads, had the CPU. The culprit is the waiting process. */
    CPU_QUEUE,
    /** The culprit is the lock's address. */
    LOCK,
    /** Part of {@link #LOCK}. The culprit is the operation that the holder worked for, or else its thread. */
    LOCK_HOLDER,
    /** The culprit is the worker thread. */
    QUEUE,
    /** The culprit is the device. */
    DISK,
    /** Part of {@link #DISK}. The culprit is the thread with the largest request ahead. */
    DISK_QUEUE,
    /** The culprit is the traced process that sent the reply, or the address of an untraced one. */
    DEPENDENCY,
    /** The culprit is the paused process. */
    PAUSE,
    /** A span's own time on a path that is inferred from timing. The culprit is its service and operation. */
    OWN_TIME,
    LOST_EVENTS,
    /** Unknown for any other reason, which is the culprit. */
    UNKNOWN
}
