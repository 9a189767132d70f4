package org.spanwake.cli;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import org.spanwake.engine.internal.text.Durations;
import picocli.CommandLine;

/** The value of an option such as {@code --from}: an offset from the start of the recording, or a Unix time. */
record TimeOption(long nanos) {
    /** A value above this is a Unix time, not an offset. */
    private static final long A_YEAR = TimeUnit.DAYS.toNanos(365);

    static final String HELP = "1.5s into the recording, 2025-03-01T12:00:00Z, or a Unix time in ns.";

    /** This time in Unix nanoseconds, for a recording that begins at {@code recordingStart}. */
    long toUnixNanos(long recordingStart) {
        return nanos > A_YEAR ? nanos : recordingStart + nanos;
    }

    static final class Converter implements CommandLine.ITypeConverter<TimeOption> {
        @Override
        public TimeOption convert(String text) {
            if (text.matches("\\d{17,19}")) {
                return new TimeOption(Output.parse(text, Long::parseLong));
            } else if (!text.contains("T")) {
                return new TimeOption(new Length().convert(text));
            }
            try {
                return new TimeOption(ChronoUnit.NANOS.between(
                        Instant.EPOCH, OffsetDateTime.parse(text).toInstant()));
            } catch (DateTimeException | ArithmeticException e) {
                throw new CommandLine.TypeConversionException(
                        "'" + text + "' is not a time. A date needs its zone, as in 2025-03-01T12:00:00Z");
            }
        }
    }

    /** Parses a duration such as {@code 5ms} into nanoseconds. */
    static final class Length implements CommandLine.ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return text.equals("0") ? 0L : Output.parse(text, Durations::nanos);
        }
    }
}
