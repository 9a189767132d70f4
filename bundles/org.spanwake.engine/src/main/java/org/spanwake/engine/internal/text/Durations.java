package org.spanwake.engine.internal.text;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the durations that are given in options, such as "1.5s". */
public final class Durations {
    private static final Pattern FORM = Pattern.compile("\\+?(\\d{1,19}(?:\\.\\d+)?) ?([a-z]+)");
    private static final Map<String, TimeUnit> UNITS = Map.of(
            "ns", TimeUnit.NANOSECONDS,
            "us", TimeUnit.MICROSECONDS,
            "ms", TimeUnit.MILLISECONDS,
            "s", TimeUnit.SECONDS,
            "m", TimeUnit.MINUTES,
            "h", TimeUnit.HOURS);

    private Durations() {}

    /** @throws IllegalArgumentException with a message for the user */
    public static long nanos(String text) {
        Matcher parts = FORM.matcher(text.toLowerCase(Locale.ROOT));
        TimeUnit unit = parts.matches() ? UNITS.get(parts.group(2)) : null;
        if (unit != null) {
            BigDecimal nanos = new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(unit.toNanos(1)));
            if (nanos.toBigInteger().bitLength() < Long.SIZE) {
                return nanos.longValue();
            }
        }
        throw new IllegalArgumentException(
                "'" + text + "' is no duration. Give a number and ns, us, ms, s, m or h, as in 1.5s");
    }
}
