package org.spanwake.engine.internal.model;

import java.util.Locale;
import org.spanwake.engine.internal.text.Words;

/**
 * What is added to a host's times to put them on the reference host's clock.
 *
 * @param offset nanoseconds added at the time {@code origin}
 * @param drift further nanoseconds added for each nanosecond after {@code origin}
 * @param uncertainty how far the true offset can be from this one, or {@link #UNBOUNDED}
 * @param pairs how many pairs of cause and effect, such as a packet's sending and arrival, it is estimated from
 */
public record ClockCorrection(Basis basis, long offset, double drift, long origin, long uncertainty, int pairs) {
    public static final long UNBOUNDED = -1;

    /** Where a correction comes from. */
    public enum Basis {
        /** The clock that the others are put on. */
        REFERENCE,
        PACKETS,
        SPANS,
        /** The user set it, in Trace Compass. */
        GIVEN,
        /** Nothing in the recording links the host to the others. */
        NONE
    }

    public static ClockCorrection none(Basis basis) {
        return new ClockCorrection(basis, 0, 0, 0, basis == Basis.REFERENCE ? 0 : UNBOUNDED, 0);
    }

    public boolean changesTimes() {
        return offset != 0 || drift != 0;
    }

    public long apply(long time) {
        return drift == 0 ? time + offset : time + offset + Math.round((time - origin) * drift);
    }

    public String describe() {
        String by = !changesTimes()
                ? "needs no correction"
                : "is corrected by " + (offset > 0 ? "+" : "") + Words.duration(offset)
                        + (drift == 0 ? "" : String.format(Locale.ROOT, " and %+.1f ppm", drift * 1e6));
        String within =
                uncertainty == UNBOUNDED ? "bounded on one side only" : "to within " + Words.duration(uncertainty);
        return switch (basis) {
            case REFERENCE -> "is the reference";
            case GIVEN -> "is as set in Trace Compass";
            case NONE -> "is left as recorded, because no packet or span links it to another host";
            case PACKETS -> by + " (" + within + ", from " + Words.count(pairs, "packet") + ")";
            case SPANS -> by + " (" + within + ", from " + Words.count(pairs, "child span") + ")";
        };
    }
}
