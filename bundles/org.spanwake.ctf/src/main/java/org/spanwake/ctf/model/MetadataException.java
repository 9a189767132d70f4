package org.spanwake.ctf.model;

/** A fault in metadata, raised where the file is not known. Whoever knows it makes a {@link CtfException} of this. */
public final class MetadataException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public MetadataException(String problem) {
        super(problem);
    }
}
