package org.spanwake.emitter.internal;

import java.util.Locale;

/** Reads the emitters' options from system properties and the environment. */
public final class Settings {
    private Settings() {}

    /** The system property, or else the environment variable of that name in capitals with underscores. */
    public static String get(String name, String fallback) {
        try {
            String variable = System.getenv(name.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_"));
            return System.getProperty(name, variable == null ? fallback : variable);
        } catch (SecurityException e) {
            return fallback;
        }
    }

    public static long number(String name, long fallback) {
        String text = get(name, "");
        return text.matches("\\d{1,9}") ? Long.parseLong(text) : fallback;
    }

    /** The only transport to use, "ring" or "lttng", or else "both". */
    static String transport() {
        String chosen = get("spanwake.transport", "both");
        if (!chosen.matches("ring|lttng|both")) {
            Notice.once("transport", "spanwake.transport is '" + chosen + "', but must be ring, lttng or both.");
            return "both";
        }
        return chosen;
    }
}
