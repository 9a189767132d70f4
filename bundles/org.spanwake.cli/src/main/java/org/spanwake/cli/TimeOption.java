package org.spanwake.cli;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.spanwake.engine.internal.text.Durations;
import picocli.CommandLine;

/** The value of an option such as {@code --from}: an offset from the start of the recording, or a Unix time. */
record TimeOption(long nanos, boolean isOffset) {
    static final String HELP = "1.5s into the recording, 2025-03-01T12:00:00Z, or a Unix time in s, ms, us or ns.";

    /** A duration above this is a Unix time, not an offset. */
    private static final long A_YEAR = TimeUnit.DAYS.toNanos(365);

    /** The digits of today's Unix time in nanoseconds. Each coarser unit has three fewer. */
    private static final int NANO_DIGITS = 19;

    /** This time in Unix nanoseconds, for a recording that begins at {@code recordingStart}. */
    long toUnixNanos(long recordingStart) {
        return isOffset ? recordingStart + nanos : nanos;
    }

    static final class Converter implements CommandLine.ITypeConverter<TimeOption> {
        @Override
        public TimeOption convert(String typed) {
            String text = typed.strip();
            try {
                if (text.matches("@?(\\d{10}|\\d{13}|\\d{16,19})(\\.\\d+)?")) {
                    BigDecimal number = new BigDecimal(text.replace("@", ""));
                    int missingDigits = (NANO_DIGITS - (number.precision() - number.scale())) / 3 * 3;
                    return new TimeOption(
                            number.movePointRight(missingDigits).toBigInteger().longValueExact(), false);
                } else if (text.contains(":")) {
                    return new TimeOption(
                            ChronoUnit.NANOS.between(Instant.EPOCH, date(text).toInstant()), false);
                }
                long nanos = new Length().convert(text);
                return new TimeOption(nanos, nanos <= A_YEAR);
            } catch (DateTimeException | ArithmeticException | CommandLine.TypeConversionException e) {
                throw new CommandLine.TypeConversionException("'" + typed + "' is not a time. Give one of:"
                        + "\n  a time into the recording, with its unit: 1.5s, 500ms, 2m30s"
                        + "\n  a date and time, with its zone as Z, UTC or an offset: 2025-03-01T12:00:00Z,"
                        + " '2025-03-01 13:00 +0100'"
                        + "\n  a Unix time in s, ms, us or ns: 1740830400, 1740830400.25, 1740830400250");
            }
        }

        /** Parses ISO 8601 and its looser forms, HTTP's dates, and what {@code date -u} prints. */
        private static OffsetDateTime date(String text) {
            String uniform = text.toUpperCase(Locale.ROOT)
                    .replaceAll("\\s+", " ")
                    .replaceFirst("^(\\d{4})[-/](\\d\\d)[-/](\\d\\d)[ T_]", "$1-$2-$3T")
                    .replaceFirst("(?<=\\d),(?=\\d)", ".");
            if (uniform.matches("[A-Z]{3}, .*")) {
                return OffsetDateTime.parse(uniform, DateTimeFormatter.RFC_1123_DATE_TIME);
            } else if (uniform.matches("[A-Z]{3} .*")) {
                DateTimeFormatter ofDate = new DateTimeFormatterBuilder()
                        .parseCaseInsensitive()
                        .appendPattern("EEE MMM d [hh:mm:ss a][HH:mm:ss] 'UTC' uuuu")
                        .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
                        .toFormatter(Locale.US);
                return OffsetDateTime.parse(uniform, ofDate);
            }
            // Go follows the offset with the zone's name. A name alone can be ambiguous, as IST is.
            return OffsetDateTime.parse(uniform.replaceFirst(" ?([+-]\\d\\d):?(\\d\\d)( [A-Z]{3,5})?$", "$1:$2")
                    .replaceFirst(" ?(UTC|GMT|Z)$", "Z")
                    .replaceFirst(" ?(UTC|GMT)?(?=[+-]\\d\\d(:\\d\\d)?$)", ""));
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
