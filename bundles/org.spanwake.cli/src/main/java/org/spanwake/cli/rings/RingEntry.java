package org.spanwake.cli.rings;

/** What was read from a ring. Times are on the kernel's monotonic clock, and never go back within a stream. */
public sealed interface RingEntry {
    /** The number of its ring among those that are open. */
    int stream();

    long time();

    /** In the order of their numbers in a ring, which start at 1. */
    enum Kind {
        START,
        END,
        LOG,
        ATTACH,
        DETACH,
        MOUNT,
        UNMOUNT,
        READY,
        RUNTIME_LOCK;

        boolean hasTrace() {
            return compareTo(ATTACH) <= 0;
        }

        boolean hasText() {
            return compareTo(LOG) <= 0 || this == RUNTIME_LOCK;
        }
    }

    /** A process as procfs describes it. {@code pid} is the kernel's id, or -1 if the recorder cannot see that. */
    record Origin(int pid, int vpid, long pidNamespace, String name) {}

    /**
     * A sync event. The fields that its kind lacks are 0 or empty.
     *
     * @param vtid the thread, as the ring says
     * @param tid the kernel's id of that thread, if procfs shows it in that process; otherwise -1
     * @param flags the status, in an end
     * @param span in a mount, an unmount or a ready, the id of the user-level thread; in a runtime's lock, its address
     * @param number the parent's id in a start, a request's duration in an end, a log's age, how late an attach is, and
     * the length of a runtime's lock
     */
    record Event(
            int stream,
            long time,
            Origin origin,
            int vtid,
            int tid,
            Kind kind,
            int flags,
            long traceHigh,
            long traceLow,
            long span,
            long number,
            String service,
            String text)
            implements RingEntry {
        /** The same event at another time, from the thread that lives as long as its process. */
        Event onMainThreadAt(long otherTime) {
            return new Event(
                    stream,
                    otherTime,
                    origin,
                    origin.vpid,
                    origin.pid,
                    kind,
                    flags,
                    traceHigh,
                    traceLow,
                    span,
                    number,
                    service,
                    text);
        }
    }

    /** Events are missing between {@code from} and {@code time}. */
    record Loss(int stream, long from, long time, long count) implements RingEntry {}
}
