package org.spanwake.emitter.internal;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Prints warnings to standard error, once for each topic. It uses no logging library, which might itself be traced or
 * not yet be set up.
 */
public final class Notice {
    private static final Set<String> TOLD = ConcurrentHashMap.newKeySet();

    private Notice() {}

    public static void once(String topic, String message) {
        if (TOLD.add(topic)) {
            System.err.println("spanwake: " + message);
        }
    }

    /** Reports an exception that an emitter caught to keep it from the application. Only the first is printed. */
    public static void failed(Throwable failure) {
        if (!TOLD.contains("failure")) {
            once(
                    "failure",
                    "a sync event was not emitted (" + failure.getClass().getName() + " at " + place(failure)
                            + "). The application is not affected, and further failures are not reported.");
        }
    }

    private static Object place(Throwable failure) {
        StackTraceElement[] trace = failure.getStackTrace();
        return trace.length == 0 ? "an unknown place" : trace[0];
    }
}
