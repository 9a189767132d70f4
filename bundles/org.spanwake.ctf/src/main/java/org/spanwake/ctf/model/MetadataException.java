package org.spanwake.ctf.model;

/**
 * Thrown for invalid metadata by code that does not know the file's name. A caller that knows it turns this into a
 * {@link CtfException}.
 */
public final class MetadataException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The remedy for metadata that is legal, but uses a part of CTF that this reader lacks. */
    public static final String UNSUPPORTED = "The trace is not damaged, but this reader lacks that part of CTF:"
            + " leave it out, or give the trace as LTTng wrote it.";

    private final String remedy;

    /** For metadata that is damaged. */
    public MetadataException(String problem) {
        this(problem, "Copy the trace again, after its session has been stopped.");
    }

    public MetadataException(String problem, String remedy) {
        super(problem);
        this.remedy = remedy;
    }

    public String remedy() {
        return remedy;
    }
}
