package org.spanwake.engine.internal.output.report;

import java.io.IOException;
import java.io.Writer;
import java.util.Locale;
import java.util.stream.Stream;
import org.spanwake.engine.internal.text.Words;

/** Writes HTML from our own templates. Every value is escaped, so text from a trace cannot become markup. */
record Html(Writer out) {
    /** Longer names and texts are cut, so that a trace cannot make the page huge. */
    private static final int LONGEST_NAME = 100;

    private static final int LONGEST_TEXT = 2000;

    /** Writes a template, with an escaped value in place of each {@code %s}. */
    void add(String template, Object... values) throws IOException {
        out.write(String.format(template, Stream.of(values).map(Html::escape).toArray()));
    }

    private static String escape(Object value) {
        return cut(Words.printable(value.toString()), LONGEST_TEXT)
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;")
                .replace("'", "&#39;");
    }

    /** A name from a trace, cut to a length that fits the page. */
    static String name(String text) {
        return cut(Words.printable(text), LONGEST_NAME);
    }

    private static String cut(String text, int limit) {
        return text.length() <= limit
                ? text
                : text.substring(0, Character.isHighSurrogate(text.charAt(limit - 1)) ? limit - 1 : limit) + "\u2026";
    }

    /** A part of a whole as a CSS length. */
    static String percent(long part, long whole) {
        return String.format(Locale.ROOT, "%.2f%%", 100 * Words.share(part, whole));
    }
}
