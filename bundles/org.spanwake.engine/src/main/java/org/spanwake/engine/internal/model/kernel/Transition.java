package org.spanwake.engine.internal.model.kernel;

import java.util.List;

/** What a runtime's scheduler does with a user-level thread, such as a virtual thread or a goroutine. */
public enum Transition {
    /** Events are missing, or it is not known which carrier it is on. */
    LOST,
    /** A carrier, which is a thread of the kernel, begins to run it. */
    MOUNTED,

    // It leaves its carrier.
    BLOCKED,
    /** The runtime says that it waits for a lock. */
    BLOCKED_ON_LOCK,
    /** It stays ready to run. */
    YIELDED,
    ENDED,

    // It becomes ready, and waits for a carrier.
    /** By the thread that wrote the event. */
    WOKEN,
    /** By the thread that wrote the event. */
    STARTED,
    TIMED_OUT,
    /** The runtime's poller saw that its socket is ready. */
    POLLED,
    /** Its lock came free. The thread that wrote the event only passes that on. */
    RELEASED;

    public static final List<Transition> ALL = List.of(values());

    public boolean leavesCarrier() {
        return this == BLOCKED || this == BLOCKED_ON_LOCK || this == YIELDED || this == ENDED;
    }

    /** Whether the thread then waits for a carrier. */
    public boolean makesReady() {
        return this == YIELDED || compareTo(WOKEN) >= 0;
    }
}
