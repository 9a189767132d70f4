package org.spanwake.engine.internal.text;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the durations that are given in options, such as "1.5s" or "1m30s". */
public final class Durations {
    private static final Pattern PART = Pattern.compile("\\G\\s*(\\d{1,19}(?:\\.\\d*)?|\\.\\d+)\\s*(\\p{L}+)");
    private static final Map<String, TimeUnit> UNITS = Map.of(
            "ns|nsecs?|nano(second)?s?", TimeUnit.NANOSECONDS,
            "[u\u00b5\u03bc](s|secs?)|micro(second)?s?", TimeUnit.MICROSECONDS,
            "ms|msecs?|milli(second)?s?", TimeUnit.MILLISECONDS,
            "s|secs?|seconds?", TimeUnit.SECONDS,
            "m|mins?|minutes?", TimeUnit.MINUTES,
            "h|hrs?|hours?", TimeUnit.HOURS);

    private Durations() {}

    /** @throws IllegalArgumentException with a message for the user */
    public static long nanos(String text) {
        String typed = text.strip().toLowerCase(Locale.ROOT).replaceFirst("^\\+", "");
        BigDecimal nanos = BigDecimal.ZERO;
        int parsed = 0;
        for (Matcher part = PART.matcher(typed); part.find(); parsed = part.end()) {
            String name = part.group(2);
            Optional<TimeUnit> unit = UNITS.entrySet().stream()
                    .filter(names -> name.matches(names.getKey()))
                    .map(Map.Entry::getValue)
                    .findFirst();
            if (unit.isEmpty()) {
                break;
            }
            nanos = nanos.add(new BigDecimal(part.group(1))
                    .multiply(BigDecimal.valueOf(unit.get().toNanos(1))));
        }
        if (parsed > 0 && parsed == typed.length() && nanos.toBigInteger().bitLength() < Long.SIZE) {
            return nanos.longValue();
        }
        throw new IllegalArgumentException(
                "'" + text + "' is no duration. Give a number and ns, us, ms, s, m or h, as in 1.5s");
    }
}
