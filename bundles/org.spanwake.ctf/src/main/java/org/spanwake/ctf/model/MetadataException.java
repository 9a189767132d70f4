package org.spanwake.ctf.model;

/**
 * Thrown for invalid metadata by code that does not know the file's name. A caller that knows it turns this into a
 * {@link CtfException}.
 */
public final class MetadataException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public MetadataException(String problem) {
        super(problem);
    }
}
