package org.spanwake.emitter.internal;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Tells of trouble on standard error, once for each topic. A logging library might be traced, or not yet set up. */
public final class Notice {
    private static final Set<String> TOLD = ConcurrentHashMap.newKeySet();

    private Notice() {}

    public static void once(String topic, String message) {
        if (TOLD.add(topic)) {
            System.err.println("spanwake: " + message);
        }
    }

    /** For whatever an emitter catches, so as not to throw it into the application. */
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
