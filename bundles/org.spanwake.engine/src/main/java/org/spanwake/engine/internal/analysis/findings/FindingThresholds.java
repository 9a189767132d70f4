package org.spanwake.engine.internal.analysis.findings;

/**
 * When a finding is reported, and how severe it is. These are judgements, checked against the planted incidents and the
 * healthy recordings in test-traces.
 */
final class FindingThresholds {

    // Any cause

    /**
     * A cause is reported from this share of an operation's time, and warns from this share of all. Removing a smaller
     * cause would gain little.
     */
    static final double NOTABLE = 0.1;

    /**
     * It is also reported from this share of the gap between slow and typical requests, as rare causes make the tail.
     */
    static final double NOTABLE_IN_TAIL = 0.3;

    /**
     * It warns from this share of the slow requests' time. That is more than for all, because the slow are few and
     * vary.
     */
    static final double WARNS_IN_TAIL = 0.25;

    /** It is critical from this share of either, since removing it would nearly halve that time. */
    static final double CRITICAL = 0.4;

    /** An operation with less than this share of all time, such as a health check, raises no finding by itself. */
    static final double NEGLIGIBLE = 0.01;

    /** A tail needs this many slow requests, because one may be chance. */
    static final int MIN_SLOW = 2;

    /** Compiling, cold caches and larger inputs add up to this many nanoseconds to requests of a healthy service. */
    static final long ORDINARY = 100_000_000;

    /** For the same reasons, some requests of a healthy service compute up to this many times as long as the others. */
    static final double ORDINARY_RATIO = 8;

    // Particular causes

    /** Nobody means to be throttled, so even a little of it is reported. */
    static final double NOTABLE_THROTTLING = 0.02;

    /** Pauses and a lack of memory hit all requests at once, so they are reported sooner than most causes. */
    static final double NOTABLE_STALL = 0.05;

    /** Some queueing for a CPU is the price of using it well. */
    static final double NOTABLE_CPU_QUEUE = 0.25;

    /** Calling others and running spans is what a service is for, so that takes a larger share to be reported. */
    static final double NOTABLE_WORK = 0.3;

    /** Calls, spans and computing are ordinary work, so they raise a warning only from this share of the time. */
    static final double DOMINANT = 0.5;

    /** Reading a request takes time too, so the wait before its span must be this share of the span's own time. */
    static final double NOTABLE_BEFORE_SPAN = 0.5;

    /**
     * Requests that compute for long must take this many times as long as the others, which is beyond usual variation.
     */
    static final double CPU_BOUND_RATIO = 3;

    /** The share of their extra time that must be on a CPU, so that no wait explains more. */
    static final double CPU_BOUND_SHARE = 0.5;

    // Patterns of I/O

    /** A pattern with less than this share of every operation's time is left out of the summary. */
    static final double SLIGHT_IO = 0.01;

    /** Requests behind background I/O must be this many times as slow as the others. Else it does no harm. */
    static final double IO_SPIKE = 1.5;

    /** The share of a file's syncs that must follow a small write. A group commit has a few of those too. */
    static final double SMALL_SYNCS = 0.8;

    /**
     * How often each pattern must occur. Start-up does each a few times, and cheap calls matter only in larger numbers.
     */
    static final int LEAST_REOPENS = 5;

    /** See {@link #LEAST_REOPENS}. */
    static final int LEAST_SYNCS = 10;

    /** See {@link #LEAST_REOPENS}. */
    static final int LEAST_FAILURES = 20;

    /** See {@link #LEAST_REOPENS}. */
    static final int LEAST_TINY_CALLS = 100;

    /** A method is named only if this many samples show it. Fewer may all have hit a rare callee by chance. */
    static final int MIN_SAMPLES = 5;

    /** A method is named if it explains this share of the time for which slow requests compute longer. */
    static final double HOT_METHOD_SHARE = 0.25;

    private FindingThresholds() {}
}
