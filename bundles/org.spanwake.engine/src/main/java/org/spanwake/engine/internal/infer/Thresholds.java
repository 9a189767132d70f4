package org.spanwake.engine.internal.infer;

import java.util.Set;
import java.util.regex.Pattern;

/**
 * The numbers and names that decide what is inferred. They were chosen on recordings made under emulation, and
 * {@code FastClockTest} checks that the answers stay the same at twenty times the speed. Times are nanoseconds.
 */
public final class Thresholds {

    // Throttling

    /**
     * The kernel allows a CPU limit's period to be from 1 ms to 1 s. These two leave room for error in measuring it.
     */
    public static final long MIN_PERIOD = 900_000;

    /** See {@link #MIN_PERIOD}. */
    public static final long MAX_PERIOD = 1_050_000_000;

    /** The scheduler's tick is at most 10 ms long, so a slower timer is not the tick. */
    public static final long MAX_TICK = 10_500_000;

    /** The share of a period by which a timer's firing may miss its grid, since interrupts can be late. */
    public static final double MAX_JITTER = 0.15;

    /** The share of firings that must be on the grid. It is below 1 because a few are very late on a busy host. */
    public static final double MIN_ON_GRID = 0.8;

    /** Waits for a CPU that are shorter than this are common on any host, so their timing says nothing of a limit. */
    public static final long MIN_TELLING_WAIT = 1_000_000;

    /** A firing in this last share of a wait may have ended it. An unrelated timer falls there one time in four. */
    public static final double LATE_IN_WAIT = 0.25;

    /**
     * How unlikely that coincidence must be before a limit is claimed. It is low because a false limit misleads badly.
     */
    public static final double SIGNIFICANCE = 1e-3;

    /**
     * After a refill, an idle CPU is taken up within one of this many parts of the period. Later is no sign of the
     * timer.
     */
    public static final int PROMPT_PARTS = 10;

    /**
     * A wait on an idle CPU is suspect from this many times the upper quartile of such waits, which adapts it to the
     * host.
     */
    public static final int SLOW_WAKE_UP = 4;

    /** A wait for a CPU from this length outlasts the scheduler's usual time slices, so it may hide throttling. */
    public static final long LONG_PREEMPTION = 10_000_000;

    // Locks

    /**
     * The share of wake-ups on a futex whose woken thread must wake the next. It tells a lock from a work queue, where
     * they seldom do.
     */
    public static final double HANDED_ON = 0.5;

    /**
     * A thread spins only briefly before it retries a lock. One that computes for longer between two waits is doing
     * work.
     */
    public static final long MAX_SPIN = 1_000_000;

    /** HotSpot retries a monitor after 1 ms, so a first timeout of under half that is not one of its retries. */
    public static final long SHORTEST_RECHECK = 500_000;

    /** HotSpot's timeouts stop growing at a second, so from half of that they need not grow. */
    public static final long LONGEST_RECHECK = 500_000_000;

    /**
     * HotSpot's timeouts grow eightfold. Asking only for this factor allows for late timers, and still rules out a
     * poll.
     */
    public static final int BACK_OFF = 2;

    /**
     * From this many holders in a row, a JVM lock gets a lane for its waiters to share. For fewer, that saves nothing.
     */
    public static final int LEAST_SHARED_HOLDERS = 8;

    // Calls over the network

    /**
     * An address with this many peers is a server's. Linux may reuse a client's port for another server, but seldom
     * this often.
     */
    public static final int PEERS_OF_A_SERVER = 3;

    /** How many out-of-turn wake-ups make a thread an event loop. A single one may be a stray packet. */
    public static final int EVENT_LOOP_SIGNS = 2;

    /** A call is matched to a span by its length only if it is this many times as long as any other that fits. */
    public static final int CLEAR_LEAD = 2;

    /** The most drift that is searched for between two clocks. NTP gives up on a clock that drifts more. */
    public static final double MAX_CLOCK_DRIFT = 500e-6;

    // Bounds on searches. They keep the cost of one wait constant, and beyond them less is named.

    /** Releases that are searched for a holder which was preempted between unlocking and waking. */
    public static final int LATER_RELEASES = 64;

    /** A holder's system calls that are searched for the wait in which it got the lock. */
    public static final int EARLIER_CALLS = 16;

    /** A thread's sleeps that are searched for the one in which it got a task. */
    public static final int MOST_SLEEPS = 32;

    /** Threads without spans that a request is followed through in a row. */
    public static final int MOST_RELAYS = 16;

    /** Wake-ups that are followed back to a request or a packet. Starting a thread alone takes three. */
    public static final int MOST_WAKERS = 12;

    /** Proxies that a call is followed through in a row. */
    public static final int MOST_PROXIES = 8;

    /** Calls that are named as served before ours. */
    public static final int MOST_CALLS_AHEAD = 64;

    /** Holders that are named for one wait inside a dependency. */
    public static final int MOST_HOLDERS = 1024;

    /** A request's calls that are searched for one that fits a wait. */
    public static final int CALLS_OF_A_REQUEST = 256;

    /** Calls, or children of a span, that are tried for a match. */
    public static final int CALLS_FOR_A_SPAN = 64;

    // Names of threads and of system calls

    /** HotSpot's thread that stops the world, and afterwards wakes the others. */
    public static final String VM_THREAD = "VM Thread";

    /** Most of the kernel's own threads have a slash in their names. Waiting for one is no call to a dependency. */
    public static final Pattern KERNEL_THREADS =
            Pattern.compile(".*/.*|rcu_.*|kswapd\\d+|kcompactd\\d+|khugepaged|kthreadd");

    /**
     * The kernel's threads that work for file systems and disks. An uninterruptible wait for one is a wait for storage.
     */
    public static final Pattern STORAGE_THREADS = Pattern.compile("(jbd2/|kworker/|xfs|btrfs|txg_|z_|md\\d|dmcrypt).*");

    /** The calls in which a thread waits for work. The empty name is for recordings that have no calls. */
    public static final Pattern IDLE_CALLS = Pattern.compile("|futex.*|epoll_.*|p?poll.*|p?select.*|io_uring_enter");

    /** The calls that a thread makes while it only retries a lock. Any other shows that it did work. */
    public static final Set<String> WHILE_RETRYING =
            Set.of("", "futex", "sched_yield", "clock_gettime", "gettimeofday", "rt_sigreturn");

    /** A thread that makes one of these after a read has finished with what it read. */
    public static final Pattern ANSWERING_CALLS = Pattern.compile("send.*|writev?|(clock_)?nanosleep");

    private Thresholds() {}
}
