package org.spanwake.engine.internal.io;

import java.io.IOException;

/** Reports input that exceeds a stated limit. The message is a clause, without the input's name. */
public final class LimitException extends IOException {
    private static final long serialVersionUID = 1L;

    public LimitException(String message) {
        super(message);
    }
}
