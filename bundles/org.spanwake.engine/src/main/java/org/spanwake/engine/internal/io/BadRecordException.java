package org.spanwake.engine.internal.io;

/** A record that cannot be used, and why. It is skipped. */
public final class BadRecordException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int SHOWN = 40;

    public BadRecordException(String reason) {
        super(reason, null, false, false);
    }

    public BadRecordException(String key, Object value, String fault) {
        this(key + " is '" + abbreviate(value.toString()) + "', which " + fault);
    }

    private static String abbreviate(String text) {
        return text.length() > SHOWN ? text.substring(0, SHOWN) + "..." : text;
    }
}
