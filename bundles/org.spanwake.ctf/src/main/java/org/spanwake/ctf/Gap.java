package org.spanwake.ctf;

/**
 * Reports an interval of a stream in which events may be missing.
 *
 * @param cpu the stream's CPU, or -1
 * @param from the Unix time at which it starts; {@link Long#MIN_VALUE} before the stream's first packet
 * @param to the Unix time at which it ends; {@link Long#MAX_VALUE} after the stream's last packet
 * @param count how many events or packets are missing, for the kinds of gap where that is known
 * @param note for a damaged stream, the file, the position in it and what is wrong
 */
public record Gap(Kind kind, int cpu, long from, long to, long count, String note) {
    /** Why events may be missing. */
    public enum Kind {
        /** The stream had not begun, or had ended. */
        OUTSIDE,
        /** The tracer's buffers were full. */
        DISCARDED_EVENTS,
        /** Whole packets were overwritten or deleted. */
        MISSING_PACKETS,
        /** The bytes do not fit the metadata. */
        DAMAGED,
        /**
         * Nothing is missing, but an event's timestamp is earlier than the previous event's. It is given the previous
         * event's time.
         */
        CLOCK_STEPPED_BACK
    }
}
