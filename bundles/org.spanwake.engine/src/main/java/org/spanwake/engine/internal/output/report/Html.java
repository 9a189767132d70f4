package org.spanwake.engine.internal.output.report;

import java.io.IOException;
import java.io.Writer;
import java.util.Locale;
import java.util.stream.Stream;
import org.spanwake.engine.internal.text.Words;

/** Writes HTML from templates of our own. Whatever is put into one is escaped, so text from a trace stays text. */
final class Html {
    /** Keeps the page's size bounded, whatever the names in a trace. */
    private static final int LONGEST_NAME = 100;

    private static final int LONGEST_TEXT = 2000;

    private final Writer out;

    Html(Writer out) {
        this.out = out;
    }

    /** Each {@code %s} of the template takes a value. */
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

    static String name(String text) {
        return cut(Words.printable(text), LONGEST_NAME);
    }

    private static String cut(String text, int most) {
        return text.length() <= most
                ? text
                : text.substring(0, Character.isHighSurrogate(text.charAt(most - 1)) ? most - 1 : most) + "\u2026";
    }

    /** A share as a length in CSS. */
    static String percent(long part, long whole) {
        return String.format(Locale.ROOT, "%.2f%%", 100 * Words.share(part, whole));
    }
}
