package org.spanwake.engine.internal.infer;

import java.util.Set;
import java.util.regex.Pattern;
import org.spanwake.engine.internal.model.kernel.UserThread;

/**
 * The numbers and names that decide what is inferred. They were chosen on recordings made under emulation, and {@code
 * FastClockTest} checks that the answers stay the same at twenty times the speed. Times are in nanoseconds.
 */
public final class Thresholds {

    // Throttling

    /** The shortest period of a CPU limit. The kernel allows 1 ms, and this leaves room for measuring error. */
    public static final long MIN_PERIOD = 900_000;

    /** The longest period of a CPU limit. The kernel allows 1 s, and this leaves room for measuring error. */
    public static final long MAX_PERIOD = 1_050_000_000;

    /** The longest interval of a timer that may be the scheduler's tick, which is at most 10 ms long. */
    public static final long MAX_TICK = 10_500_000;

    /** A CPU that has run threads for this long has had several ticks, even in short turns. */
    public static final long BUSY_CPU = 100_000_000;
    /** The fraction of a period by which a periodic timer may fire off schedule, since interrupts can be late. */
    public static final double MAX_JITTER = 0.15;

    /** The fraction of a periodic timer's firings that must be on schedule. On a busy host, a few are very late. */
    public static final double MIN_ON_GRID = 0.8;

    /** The shortest CPU wait whose timing is evidence of a limit. Shorter waits are common on any host. */
    public static final long MIN_EVIDENCE_WAIT = 1_000_000;

    /** A measured period may differ by this fraction from the one that was set, since the first firing can be late. */
    public static final double PERIOD_TOLERANCE = 0.05;
    /** A wait ends promptly after a refill within this multiple of an ordinary wait, which allows for late ticks. */
    public static final double PROMPT_RESUME_FACTOR = 1.25;

    /** The p-value below which such timing proves a limit. It is low because a false limit misleads badly. */
    public static final double SIGNIFICANCE = 1e-3;

    /** The p-value below which such timing leaves a wait in doubt. One long wait that ends at a firing is enough. */
    public static final double PLAUSIBLE = 0.25;
    /** A short period leaves waits in doubt if this share of them follow its timer. Others may have other causes. */
    public static final double NEARLY_ALL_WAITS = 0.8;
    /** That counts only if chance explains less than this share, as it does for a period of 10 ms and ticks of 4. */
    public static final double MOST_BY_CHANCE = 0.6;
    /** It also takes this many waits, since a few can follow any timer. */
    public static final int MIN_FOLLOWING_WAITS = 20;
    /** The longest that a throttled thread runs before it is stopped. It is below the least time slice, 0.7 ms. */
    public static final long MAX_THROTTLED_RUN = 500_000;

    /** A wait on an idle CPU suggests throttling from this multiple of the host's upper quartile of such waits. */
    public static final int SLOW_WAKE_UP_FACTOR = 4;

    /** A CPU wait of at least this length outlasts the scheduler's usual time slices, so it may hide throttling. */
    public static final long LONG_PREEMPTION = 10_000_000;

    // Locks

    /** A futex is a lock if this fraction of its woken threads wake the next. On a work queue they seldom do. */
    public static final double MIN_HANDED_ON = 0.5;

    /** A shared condition is a pool's if more than this fraction of its waits look like waits for a connection. */
    public static final double MIN_POOL_SIGNS = 0.75;

    /** The longest that a thread spins before it retries a lock. More CPU time between two waits is real work. */
    public static final long MAX_SPIN = 1_000_000;

    /** The shortest first timeout that counts as a monitor retry: half of the 1 ms after which HotSpot retries. */
    public static final long MIN_RETRY_TIMEOUT = 500_000;

    /** The timeout from which monitor retries need not grow: half of the second at which HotSpot's stop growing. */
    public static final long MAX_RETRY_TIMEOUT = 500_000_000;

    /** The least growth of a monitor's timeouts. HotSpot's is 8; this allows for late timers but rules out a poll. */
    public static final int BACK_OFF = 2;

    /** From this many holders in a row, a JVM lock gets a lane that its waiters share. With fewer it saves nothing. */
    public static final int MIN_SHARED_HOLDERS = 8;

    /** Waits for one thread are all for a lock if this fraction were passed on. A few may be so by chance. */
    public static final double MIN_PASSED_ON = 0.1;

    /** A lock has at most this many waiters woken together for each that passes it on, as when two are released. */
    public static final double MAX_WOKEN_TOGETHER = 0.25;

    /** A thread that woke a pool for over this fraction of its tasks hands them out. A lock's holder seldom does. */
    public static final double DISPATCHED_TASKS = 0.25;

    // Calls over the network

    /** An address with this many peers is a server's. Linux seldom reuses a client's port for so many servers. */
    public static final int PEERS_OF_A_SERVER = 3;

    /** How many wake-ups for overlapping conversations make a thread an event loop. One may be a stray packet. */
    public static final int EVENT_LOOP_SIGNS = 2;

    /** An idle event loop wakes at most this long after a timer is due. epoll rounds its timeout up to 1 ms. */
    public static final long MAX_TIMER_DELAY = 5_000_000;

    /** A call is matched to a span by its length only if it is this many times as long as any other that fits. */
    public static final int MIN_LENGTH_RATIO = 2;

    /**
     * The segments at the start of a flow by which it is recognised under other addresses. Some may be split or lost.
     */
    public static final int IDENTIFYING_SEGMENTS = 8;

    /** A connection with both numbers below this may count from zero, as others do. Random ones seldom are so low. */
    public static final long MIN_RANDOM_SEQUENCE = 1 << 24;

    /** The most drift that is searched for between two clocks. NTP gives up on a clock that drifts more. */
    public static final double MAX_CLOCK_DRIFT = 500e-6;

    // Bounds on searches. They keep the cost of one wait constant; past them, a wait is explained in less detail.

    /** Releases that are searched for a holder which was preempted between unlocking and waking. */
    public static final int MAX_LATER_RELEASES = 64;

    /** A pool's tasks that are looked at to find the thread that hands them out. */
    public static final int MAX_COUNTED_TASKS = 1024;

    /** A thread's sleeps that are searched for the one in which it got a task. */
    public static final int MAX_SLEEPS = 32;

    /** A kernel worker's states that are searched for the start of its job. */
    public static final int MAX_WORKER_STATES = 256;
    /** Threads without spans that a request is followed through in a row. */
    public static final int MAX_RELAYS = 16;

    /** Wake-ups that are followed back to a request or a packet. Starting a thread alone takes three. */
    public static final int MAX_WAKERS = 12;

    /** Proxies that a call is followed through in a row. */
    public static final int MAX_PROXIES = 8;

    /** Calls that are named as served before ours. */
    public static final int MAX_CALLS_AHEAD = 64;

    /** Holders that are named for one wait inside a dependency. */
    public static final int MAX_HOLDERS = 1024;

    /** A request's calls that are searched for one that fits a wait. */
    public static final int MAX_REQUEST_CALLS = 256;

    /** Calls, or children of a span, that are tried for a match. */
    public static final int MAX_CANDIDATES = 64;

    /** The share of a server's span that may lie after the end of its caller's, for the caller to have awaited it. */
    public static final double MAX_OVERRUN = 0.1;

    // Names of threads and of system calls

    /** HotSpot's thread that stops the world, and afterwards wakes the others. */
    public static final String VM_THREAD = "VM Thread";

    /** Shenandoah's control thread. Like all names here, it is cut at the kernel's 15 characters. */
    public static final String SHENANDOAH_THREAD = "Shenandoah Cont";

    /** The threads that end a pause or a stall. In Java 21 and 22, ZGC without generations names its own with X. */
    public static final Pattern PAUSING_THREADS = Pattern.compile(String.join(
            "|",
            VM_THREAD,
            "[XZ]Worker(Young|Old)?#\\d*|[XZ]Driver(Minor|Major)?|Shenandoah GC T",
            SHENANDOAH_THREAD,
            UserThread.WORLD_STOPPER,
            UserThread.COLLECTOR_ASSIST,
            "runtime\\.gcBgMarkWorker"));

    /**
     * HotSpot's other threads that run no code of the application. A thread waits for one only inside the JVM, as when
     * JFR's sampler has stopped it.
     */
    public static final Pattern JVM_THREADS = Pattern.compile(
            "JFR (Thread Samp|Sampler Thr|CPU Sampler|Recorder Th)|C[12] CompilerThre|GC Thread#\\d*|G1 .*"
                    + "|VM Periodic Tas|Sweeper thread|Monitor Deflati|Service Thread|StringDedup.*");

    /** HotSpot's thread for periodic tasks. One of them wakes the threads that Shenandoah paces. */
    public static final String PERIODIC_THREAD = "VM Periodic Tas";

    /** The kernel's own threads, most of which have a slash in their names. They never count as dependencies. */
    public static final Pattern KERNEL_THREADS =
            Pattern.compile(".*/.*|rcu_.*|kswapd\\d+|kcompactd\\d+|khugepaged|kthreadd");

    /** Kernel threads that serve file systems and disks. An uninterruptible wait for one is a wait for storage. */
    public static final Pattern STORAGE_THREADS = Pattern.compile("(jbd2/|kworker/|xfs|btrfs|txg_|z_|md\\d|dmcrypt).*");

    /** The system calls in which a thread waits for work. The empty name is for recordings without system calls. */
    public static final Pattern IDLE_CALLS = Pattern.compile("|futex.*|epoll_.*|p?poll.*|p?select.*|io_uring_enter");

    /** How long a runtime may take to notice a packet. Go polls every 10 ms while all its Ps are taken. */
    public static final long MAX_POLL_DELAY = 20_000_000;

    /** The system calls that a thread makes while it only retries a lock. Any other shows that it did work. */
    public static final Set<String> RETRY_CALLS =
            Set.of("", "futex", "sched_yield", "clock_gettime", "gettimeofday", "rt_sigreturn");

    /** A thread that makes one of these after a read has finished with what it read. */
    public static final Pattern ANSWERING_CALLS = Pattern.compile("send.*|writev?|(clock_)?nanosleep");

    private Thresholds() {}
}
