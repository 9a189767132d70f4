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
}
