package org.spanwake.engine.internal.io;

/** Says why one record of the input cannot be used. The reader skips that record and goes on. */
public final class BadRecordException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int MAX_QUOTED_CHARS = 40;

    public BadRecordException(String reason) {
        super(reason, null, false, false);
    }

    public BadRecordException(String key, Object value, String problem) {
        this(key + " is '" + abbreviate(value.toString()) + "', which " + problem);
    }

    private static String abbreviate(String text) {
        return text.length() > MAX_QUOTED_CHARS ? text.substring(0, MAX_QUOTED_CHARS) + "..." : text;
    }
}
