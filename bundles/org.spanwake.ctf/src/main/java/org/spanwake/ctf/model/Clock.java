package org.spanwake.ctf.model;

/**
 * A trace's clock, which converts timestamps from cycles to Unix nanoseconds.
 *
 * @param identity its uuid or uid, which LTTng takes from the boot id; empty if it has none
 * @param offsetNanos the Unix time at which it read zero
 */
public record Clock(String identity, long frequency, long offsetNanos) {
    private static final long GIGA = 1_000_000_000L;

    /** The clock of a trace whose metadata declares none. */
    public static final Clock DEFAULT = new Clock("", GIGA, 0);

    public static Clock of(String identity, long frequency, long offsetSeconds, long offsetCycles) {
        if (frequency <= 0) {
            throw new MetadataException("the clock's frequency is " + frequency);
        }
        return new Clock(identity, frequency, offsetSeconds * GIGA + nanos(offsetCycles, frequency));
    }

    public boolean countsNanos() {
        return frequency == GIGA;
    }

    public long unixNanos(long cycles) {
        return offsetNanos + nanos(cycles, frequency);
    }

    private static long nanos(long cycles, long frequency) {
        if (frequency == GIGA) {
            return cycles;
        }
        return cycles / frequency * GIGA + (long) (cycles % frequency * (double) GIGA / frequency);
    }
}
