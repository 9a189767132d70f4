package org.spanwake.engine.internal.text;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads durations as options give them. */
public final class Durations {
    private static final Pattern FORM = Pattern.compile("\\+?(\\d{1,19}(?:\\.\\d+)?) ?([a-z]+)");
    private static final Map<String, Long> UNITS = Map.of(
            "ns",
            1L,
            "us",
            1_000L,
            "ms",
            1_000_000L,
            "s",
            1_000_000_000L,
            "m",
            60_000_000_000L,
            "h",
            3_600_000_000_000L);

    private Durations() {}

    /** @throws IllegalArgumentException with a message for the user */
    public static long nanos(String text) {
        Matcher parts = FORM.matcher(text.toLowerCase(Locale.ROOT));
        Long unit = parts.matches() ? UNITS.get(parts.group(2)) : null;
        BigInteger nanos = unit == null
                ? null
                : new BigDecimal(parts.group(1))
                        .multiply(BigDecimal.valueOf(unit))
                        .toBigInteger();
        if (nanos == null || nanos.bitLength() >= Long.SIZE) {
            throw new IllegalArgumentException(
                    "'" + text + "' is no duration. Give a number and ns, us, ms, s, m or h, as in 1.5s");
        }
        return nanos.longValue();
    }
}
