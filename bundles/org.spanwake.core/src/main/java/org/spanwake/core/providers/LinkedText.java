package org.spanwake.core.providers;

import java.util.ArrayList;
import java.util.List;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.text.Words;

/**
 * Text with headings and with links to spans, as a list of runs. It knows no widget, and so can be made on any thread.
 */
public final class LinkedText {
    /** How a run is drawn. */
    public enum Style {
        PLAIN,
        BOLD,
        ITALIC,
        LINK,
        /** In the colour of a cause. */
        CAUSE
    }

    /**
     * A stretch of text in one style.
     *
     * @param target for a link, the span that it leads to; for a cause, its ordinal
     */
    public record Run(String text, Style style, int target) {}

    private final List<Run> runs = new ArrayList<>();

    public List<Run> runs() {
        return runs;
    }

    /** The number of characters so far. */
    public int length() {
        return runs.stream().mapToInt(run -> run.text().length()).sum();
    }

    private LinkedText add(String text, Style style, int target) {
        runs.add(new Run(Words.printable(text), style, target));
        return this;
    }

    public LinkedText plain(String text) {
        return add(text, Style.PLAIN, Spans.NONE);
    }

    public LinkedText bold(String text) {
        return add(text, Style.BOLD, Spans.NONE);
    }

    public LinkedText italic(String text) {
        return add(text, Style.ITALIC, Spans.NONE);
    }

    public LinkedText link(String text, int span) {
        return add(text, Style.LINK, span);
    }

    /** Adds the name of a cause, after a square of its colour. */
    LinkedText cause(Cause cause) {
        return add("\u25A0 ", Style.CAUSE, cause.ordinal())
                .plain(Palette.of(cause).title());
    }

    public LinkedText endLine() {
        runs.add(new Run("\n", Style.PLAIN, Spans.NONE));
        return this;
    }

    /** Adds a line with a name and a value, unless the value is empty. */
    LinkedText field(String name, String value) {
        return value.isEmpty() ? this : plain(name + ": " + value).endLine();
    }
}
