package org.spanwake.cli.record;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.spanwake.engine.internal.text.Durations;

/** Parses the durations and sizes in the options of {@code record}, and formats sizes for {@code lttng}. */
public final class Units {
    private static final Pattern QUANTITY = Pattern.compile("(\\d+(?:\\.\\d+)?)([kmgt])(?:i?b)?");
    private static final Map<String, Long> BYTES = Map.of("k", 1L << 10, "m", 1L << 20, "g", 1L << 30, "t", 1L << 40);

    private Units() {}

    public static Duration duration(String text) {
        long nanos = Durations.nanos(text);
        if (nanos == 0) {
            throw new IllegalArgumentException("'" + text + "' is no duration. Give one above 0.");
        }
        return Duration.ofNanos(nanos);
    }

    public static long size(String text) {
        Matcher parts = QUANTITY.matcher(text.toLowerCase(Locale.ROOT));
        Long unit = parts.matches() ? BYTES.get(parts.group(2)) : null;
        double value = unit == null
                ? 0
                : new BigDecimal(parts.group(1))
                        .multiply(BigDecimal.valueOf(unit))
                        .doubleValue();
        if (value < 1 || value > 1e18) {
            throw new IllegalArgumentException(
                    "'" + text + "' is no size. Give a positive one such as 512k, 64M or 2G.");
        }
        return (long) value;
    }

    /** Formats a size for {@code lttng}, rounded down to whole kibibytes. */
    static String lttngSize(long bytes) {
        return bytes % (1 << 20) == 0 ? (bytes >> 20) + "M" : (bytes >> 10) + "k";
    }
}
