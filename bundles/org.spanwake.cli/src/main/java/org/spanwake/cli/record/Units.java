package org.spanwake.cli.record;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes durations and sizes. */
public final class Units {
    private static final Pattern QUANTITY = Pattern.compile("(\\d+(?:\\.\\d+)?)([a-z]+)");
    private static final Map<String, Long> NANOS =
            Map.of("us", 1_000L, "ms", 1_000_000L, "s", 1_000_000_000L, "m", 60_000_000_000L, "h", 3_600_000_000_000L);
    private static final Map<String, Long> BYTES = Map.of("k", 1L << 10, "m", 1L << 20, "g", 1L << 30, "t", 1L << 40);

    private Units() {}

    public static Duration duration(String text) {
        return Duration.ofNanos(parse(text, text, NANOS, "duration. Give a positive one such as 400ms, 30s, 5m or 1h"));
    }

    public static long size(String text) {
        return parse(
                text,
                text.replaceFirst("(?i)(?<=[kmgt])i?b$", ""),
                BYTES,
                "size. Give a positive one such as 512k, 64M or 2G");
    }

    private static long parse(String text, String bare, Map<String, Long> units, String what) {
        Matcher parts = QUANTITY.matcher(bare.toLowerCase(Locale.ROOT));
        Long unit = parts.matches() ? units.get(parts.group(2)) : null;
        double value = unit == null
                ? 0
                : new BigDecimal(parts.group(1))
                        .multiply(BigDecimal.valueOf(unit))
                        .doubleValue();
        if (value < 1 || value > 1e18) {
            throw new IllegalArgumentException("'" + text + "' is no " + what + ".");
        }
        return (long) value;
    }

    /** As {@code lttng} reads it, rounded down to whole kibibytes. */
    static String lttngSize(long bytes) {
        return bytes % (1 << 20) == 0 ? (bytes >> 20) + "M" : (bytes >> 10) + "k";
    }

    static String show(long bytes) {
        return bytes < 1 << 20 ? (bytes >> 10) + " KiB" : String.format(Locale.ROOT, "%.1f MiB", bytes / 1048576.0);
    }
}
