package org.spanwake.engine.internal.io;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** Reports input that cannot be analysed. The message names the place, the cause and the remedy. */
public final class InputException extends IOException {
    private static final long serialVersionUID = 1L;

    public InputException(String message) {
        super(message);
    }

    /** Words any failure to read or write for the user. */
    public static String describe(IOException failure) {
        if (failure instanceof AccessDeniedException) {
            return failure.getMessage() + ": permission denied. Change its owner or mode (LTTng writes as root).";
        } else if (failure instanceof NoSuchFileException) {
            return failure.getMessage() + ": no such file or folder. Check the path.";
        }
        return requireNonNullElse(failure.getMessage(), failure.toString());
    }
}
