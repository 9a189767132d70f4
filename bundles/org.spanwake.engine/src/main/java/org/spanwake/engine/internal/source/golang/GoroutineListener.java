package org.spanwake.engine.internal.source.golang;

/**
 * Is told what the goroutines of one process did, in order of time. A time is the process's {@code CLOCK_MONOTONIC}, a
 * thread is its id in the process's pid namespace, and the goroutine 0 stands for the scheduler.
 */
interface GoroutineListener {
    int NO_P = -1;

    /** Work for the garbage collector that the runtime makes a goroutine do when it allocates. */
    enum Assist {
        MARK,
        SWEEP
    }

    /** {@code entry} has the function that it will run. Unless it is {@code blocked}, it now waits for a thread. */
    void created(long time, long thread, long creator, long goroutine, GoStack entry, boolean blocked);

    /**
     * A goroutine has the thread from now on, also during its system calls. It may be the first word of it.
     *
     * @param p the P that the thread runs it with, or {@link #NO_P}. During a system call, another thread may take that
     */
    void started(long time, long thread, long goroutine, int p);

    /** It gave up the thread, or lost its P in a system call, and can run again. Only a preemption has a stack. */
    void yielded(long time, long thread, long goroutine, GoStack preempted);

    /** A system call, or a call of C, has returned. {@code end} is the time in the order of events. */
    void called(long start, long end, long thread, long goroutine, GoStack stack);

    void blocked(long time, long thread, long goroutine, String reason, GoStack stack);

    void ended(long time, long thread, long goroutine);

    /** {@code stack} is the waker's. */
    void unblocked(long time, long thread, long waker, long goroutine, GoStack stack);

    void logged(long time, long thread, long goroutine, String category, String message);

    void assistBegan(long time, long thread, long goroutine, Assist assist, GoStack stack);

    /** The assist may have begun before the trace. */
    void assistEnded(long time, long thread, long goroutine);

    /** A goroutine begins to stop all others. */
    void pauseBegan(long time, long thread, long goroutine, String reason);

    void pauseEnded(long time, long thread);

    /**
     * Nothing is known of any goroutine from a time on, until the next call. After damage, that time can be earlier
     * than the last call's.
     */
    void interrupted(long time);
}
