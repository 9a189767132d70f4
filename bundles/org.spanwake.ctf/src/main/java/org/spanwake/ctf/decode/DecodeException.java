package org.spanwake.ctf.decode;

/** Thrown when the bytes of a stream do not match its metadata. */
public final class DecodeException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public DecodeException(String problem) {
        super(problem, null, false, false);
    }
}
