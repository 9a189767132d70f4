package org.spanwake.engine.internal.path;

/** Subdivides {@link Cause} as finely as the findings need. Each moment of a path has exactly one delay. */
public enum Delay {
    CPU(Cause.CPU, "cpu-bound"),
    /** The CPU was idle, the recorder had it, or its occupant is not known. */
    CPU_WAIT(Cause.CPU_WAIT, ""),
    /** The culprit is the process that had the CPU, which has nothing to do with the service. */
    NEIGHBOUR(Cause.CPU_WAIT, "noisy-neighbour"),
    /** The culprit is the process that had the CPU: the service itself, a caller or a dependency. */
    CPU_QUEUE(Cause.CPU_WAIT, "cpu-saturation"),
    /**
     * Other processes had the CPU, but a CPU limit may have kept the thread off it anyway. The detail is the process.
     * The culprit is the thread's innermost cgroup that the kernel throttled, if one is known.
     */
    UNCLEAR_CPU_WAIT(Cause.CPU_WAIT, "unclear-cpu-wait"),
    /**
     * The culprit is the limited process, with its cgroup and period. The detail is {@link Reason#MEASURED} or empty.
     */
    THROTTLING(Cause.THROTTLED, "cpu-throttling"),
    /** The culprit is the lock's address, where all its waiters share one. */
    LOCK(Cause.LOCK, "lock-contention"),
    /** The culprit is the lock, such as "the GIL", and the detail its process. */
    RUNTIME_LOCK(Cause.LOCK, "gil-contention"),
    /** The culprit is the dependency. */
    DEPENDENCY_LOCK(Cause.LOCK, "dependency-lock"),
    /** The culprit is the dependency that the connections lead to. */
    POOL(Cause.POOL, "connection-pool"),
    /** The culprit is the worker thread, and the detail says if that is an event loop. */
    QUEUE(Cause.QUEUE, "pool-queueing"),
    /** The culprit is the process, and the detail what its runtime calls a carrier. */
    CARRIER(Cause.QUEUE, "carrier-shortage"),
    /** The same, while the thread that had the carrier was asleep on it. */
    PINNED_CARRIER(Cause.QUEUE, "pinned-carrier"),
    /** The culprit is the dependency, and the detail the span that called it. */
    DEPENDENCY(Cause.DEPENDENCY, "slow-dependency"),
    /** The culprit is the device, and the detail the thread with the largest request ahead. */
    DISK(Cause.DISK, "disk-wait"),
    /** A call or its response was on its way. The culprit is the dependency, and the detail the span that called it. */
    IN_FLIGHT(Cause.NETWORK, "slow-dependency"),
    /** Any other wait for a packet. The culprit is the peer's address. */
    NETWORK(Cause.NETWORK, ""),
    /** The culprit is the peer, and the detail the span that called it. */
    PACKET_LOSS(Cause.NETWORK, "packet-loss"),
    /** The culprit is the paused process, and the detail the kind of pause. */
    PAUSE(Cause.PAUSE, "gc-pause"),
    /** The culprit is the stalled process, and the detail the kind of stall. */
    MEMORY(Cause.MEMORY, "memory-pressure"),
    /** A thread with no span may have held a lock or made a result. The culprit is that thread. */
    THREAD(Cause.UNKNOWN, "thread-wait"),
    SLEEP(Cause.SLEEP, ""),
    /** A span's own time on a path that is inferred from timing. The culprit is its service and operation. */
    OWN_TIME(Cause.UNKNOWN, "slow-span"),
    LOST_EVENTS(Cause.UNKNOWN, "lost-events"),
    /** Unknown for any other reason, which is the culprit. */
    UNKNOWN(Cause.UNKNOWN, "unknown-time");

    private final Cause cause;
    private final String finding;

    Delay(Cause cause, String finding) {
        this.cause = cause;
        this.finding = finding;
    }

    public Cause cause() {
        return cause;
    }

    public boolean isForCarrier() {
        return this == CARRIER || this == PINNED_CARRIER;
    }

    /** The finding that a path shows beside this time, by its id. It is empty if there is none. */
    public String finding() {
        return finding;
    }
}
