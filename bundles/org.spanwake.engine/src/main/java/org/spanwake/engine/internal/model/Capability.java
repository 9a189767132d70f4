package org.spanwake.engine.internal.model;

/** A kind of kernel event that a recording should hold, and what is lost without it. */
public enum Capability {
    SWITCHES(Level.REQUIRED, "context switches", "no path can be computed"),
    WAKE_UPS(Level.IMPORTANT, "wake-ups", "a wait cannot be followed to the thread that ended it, and is unknown"),
    INTERRUPTS(
            Level.IMPORTANT,
            "interrupts",
            "a wake-up by a device cannot be told from one by the thread that it interrupted, so many"
                    + " waits are unknown"),
    TIMERS(Level.IMPORTANT, "timers", "sleeps are unknown, and a CPU limit has no period and is missed on a busy CPU"),
    FUTEXES(
            Level.USEFUL,
            "futex calls",
            "a lock wait is blamed on its last waker alone, and a timed one looks like a sleep"),
    SYSTEM_CALLS(Level.USEFUL, "other system calls", "segments name no call or file, and I/O cannot be analysed"),
    MIGRATIONS(Level.USEFUL, "migrations", "it is not always known who had the CPU that a thread waited for"),
    PROCESSES(
            Level.USEFUL,
            "thread creation",
            "a new thread's process and pid namespace are not known, and a reused tid can be taken for the old thread"),
    STATE_DUMP(
            Level.USEFUL,
            "the state dump",
            "processes, open files and disks that existed before the recording have no names"),
    DISKS(Level.USEFUL, "block requests", "disk waits are unknown, or name no device"),
    PACKETS(
            Level.USEFUL,
            "packets",
            "a network wait is not followed to its sender, and clocks of several hosts are aligned only by spans");

    /** How much it matters that a recording lacks something. */
    public enum Level {
        REQUIRED,
        IMPORTANT,
        USEFUL
    }

    public final Level level;
    public final String title;

    /** What is lost without it, as a clause. */
    public final String cost;

    Capability(Level level, String title, String cost) {
        this.level = level;
        this.title = title;
        this.cost = cost;
    }
}
