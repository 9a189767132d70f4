package org.spanwake.ctf.model;

import java.io.IOException;
import java.nio.file.Path;

/** A trace that cannot be read. The message names the file, the cause and, where there is one, the remedy. */
public final class CtfException extends IOException {
    private static final long serialVersionUID = 1L;

    public CtfException(Path file, String problem) {
        super(file + ": " + problem);
    }
}
