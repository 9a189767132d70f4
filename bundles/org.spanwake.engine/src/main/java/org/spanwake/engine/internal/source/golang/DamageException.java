package org.spanwake.engine.internal.source.golang;

/** Says that a generation of an execution trace is cut off or corrupt. It costs the rest of that generation. */
final class DamageException extends Exception {
    private static final long serialVersionUID = 1L;

    DamageException(String message) {
        super(message);
    }
}
