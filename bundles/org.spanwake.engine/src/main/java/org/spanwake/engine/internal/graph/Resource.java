package org.spanwake.engine.internal.graph;

/**
 * The thing that a request waited for, such as a lock, a pool or a server.
 *
 * @param name tells two resources of one kind apart; empty if the recording cannot
 */
public record Resource(Kind kind, String name) {
    /** For a link that only passes the request's own work on. */
    public static final Resource NONE = new Resource(Kind.NONE, "");

    /** A JVM parks each waiter on an address of its own, so its locks have no names. */
    public static final Resource UNNAMED_LOCK = new Resource(Kind.LOCK, "");

    public static Resource ofThread(Lane thread) {
        return new Resource(Kind.THREAD, thread.thread().name());
    }

    /** The process of a thread, as a dependency. */
    public static Resource ofDependency(Lane thread) {
        return new Resource(Kind.DEPENDENCY, thread.thread().processName());
    }

    /** Whether this is a named lock: one that all its waiters wait for on the same address. */
    public boolean isMutex() {
        return kind == Kind.RUNTIME_LOCK || (kind == Kind.LOCK && !name.isEmpty());
    }

    /** The kinds of resource. Each says what the resource's name is. */
    public enum Kind {
        NONE,
        /** A futex's address, or a file. */
        LOCK,
        /** A lock that a thread needs in order to run at all. The name is what its runtime calls it. */
        RUNTIME_LOCK,
        /** Something inside a dependency that another request holds. The name is the dependency's. */
        DEPENDENCY_LOCK,
        /** A connection of a pool. The name is that of the dependency that it leads to. */
        POOL,
        /** A worker thread, by its name. */
        WORKER,
        /** A carrier or a P, for a user-level thread that is ready. The name is the process's. */
        CARRIER,
        /** The same, while the thread that has it is asleep. */
        PINNED_CARRIER,
        /** A server: its process and listening address. */
        DEPENDENCY,
        /** The network between a client and a server. The name is the server's. */
        ROUTE,
        /** A packet that had to be sent again. The name is the peer's. */
        LOST_PACKET,
        /** A file system's own work or locks. */
        STORAGE,
        /** A JVM's pause or its collector's stall. The name is the process's. */
        PAUSE,
        /** Free memory, or a page that another thread is reading in. The name is the process's. */
        MEMORY,
        /** A thread, by its name, that may hold a lock or may be running a task of the request. */
        THREAD;

        /** Whether a resource of this kind has a holder: only one request or thread has it at a time. */
        public boolean isHeld() {
            return this == LOCK
                    || this == RUNTIME_LOCK
                    || this == DEPENDENCY_LOCK
                    || this == POOL
                    || this == WORKER
                    || this == CARRIER
                    || this == PINNED_CARRIER;
        }
    }
}
