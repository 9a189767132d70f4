package org.spanwake.engine.internal.text;

import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** Writes durations, sizes, shares and counts for a person to read. */
public final class Words {
    private static final String[] TIME_UNITS = {"ns", "us", "ms", "s"};
    private static final String[] SIZE_UNITS = {"B", "KiB", "MiB", "GiB", "TiB"};

    private Words() {}

    /** A duration with three significant digits and a unit, such as "1.50 ms". */
    public static String duration(long nanos) {
        double value = Math.abs((double) nanos);
        int unit = 0;
        for (; value >= 999.5 && unit < TIME_UNITS.length - 1; unit++) {
            value /= 1000;
        }
        int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
        return String.format(Locale.ROOT, "%s%." + decimals + "f %s", nanos < 0 ? "-" : "", value, TIME_UNITS[unit]);
    }

    public static String size(long bytes) {
        double value = bytes;
        int unit = 0;
        for (; value >= 1023.5 && unit < SIZE_UNITS.length - 1; unit++) {
            value /= 1024;
        }
        return String.format(Locale.ROOT, unit == 0 || value >= 99.95 ? "%.0f %s" : "%.1f %s", value, SIZE_UNITS[unit]);
    }

    public static String percent(double share) {
        long rounded = Math.round(share * 100);
        return rounded == 0 && share > 0 ? "<1%" : rounded + "%";
    }

    /** A part of a whole as a percentage, such as "40%". */
    public static String percent(long part, long whole) {
        return percent(share(part, whole));
    }

    public static double share(long part, long whole) {
        return whole == 0 ? 0 : (double) part / whole;
    }

    public static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    /** A number with its noun, such as "2 spans". The noun's plural must take an s. */
    public static String count(long value, String noun) {
        return number(value) + " " + noun + (value == 1 ? "" : "s");
    }

    public static String capitalized(String text) {
        return text.substring(0, 1).toUpperCase(Locale.ROOT) + text.substring(1);
    }

    /** The name of a constant in lower case, which is how outputs spell it. */
    public static String id(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** The {@link #id} of each constant, separated by spaces. */
    public static String ids(Set<? extends Enum<?>> constants) {
        return constants.isEmpty() ? "" : constants.stream().map(Words::id).collect(Collectors.joining(" "));
    }

    /** Makes text safe to print, by escaping the characters that could move a terminal's cursor or reorder a line. */
    public static String printable(String text) {
        int safe = 0;
        while (safe < text.length() && !isControl(text.charAt(safe))) {
            safe++;
        }
        if (safe == text.length()) {
            return text;
        }
        StringBuilder escaped = new StringBuilder();
        for (char c : text.toCharArray()) {
            escaped.append(isControl(c) ? String.format("\\u%04x", (int) c) : c);
        }
        return escaped.toString();
    }

    private static boolean isControl(char c) {
        return Character.isISOControl(c) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    }
}
