package org.spanwake.ctf.decode;

/** Bytes that do not fit the metadata. */
public final class DecodeException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public DecodeException(String problem) {
        super(problem, null, false, false);
    }
}
