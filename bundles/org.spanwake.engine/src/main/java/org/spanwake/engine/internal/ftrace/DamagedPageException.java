package org.spanwake.engine.internal.ftrace;

import java.io.IOException;

/** Says, as a clause, why the rest of a CPU's pages cannot be believed. */
public final class DamagedPageException extends IOException {
    private static final long serialVersionUID = 1;

    DamagedPageException(String message) {
        super(message);
    }
}
