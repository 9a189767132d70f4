package org.spanwake.engine.internal.io;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;

/** Words any failure for the user, with no stack trace. */
public final class Failures {
    private Failures() {}

    public static String describe(Throwable failure) {
        String message;
        if (failure instanceof IOException io) {
            message = InputException.describe(io);
        } else if (failure instanceof UncheckedIOException io) {
            message = InputException.describe(requireNonNull(io.getCause()));
        } else if (failure instanceof InternalError) { // How the JVM reports a fault in a mapped file.
            message =
                    "a file shrank or failed while it was read. Stop the session or copy the recording, and try again.";
        } else if (failure instanceof OutOfMemoryError) {
            message = "the recording does not fit in " + (Runtime.getRuntime().maxMemory() >> 20)
                    + " MiB of memory. Allow more, as in SPANWAKE_JAVA_OPTS=-Xmx16g, or record for less long.";
        } else {
            StackTraceElement[] trace = failure.getStackTrace();
            message =
                    "internal error: " + failure + (trace.length == 0 ? "" : " at " + trace[0]) + ". Please report it.";
        }
        return message;
    }
}
