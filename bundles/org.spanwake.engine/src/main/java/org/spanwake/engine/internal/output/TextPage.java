package org.spanwake.engine.internal.output;

import java.io.IOException;
import java.io.Writer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.text.Words;

/** Lines for a terminal. Everything that passes through is made printable. */
public final class TextPage {
    private static final int WIDTH = 110;

    private final Writer out;

    public TextPage(Writer out) {
        this.out = out;
    }

    public void line(String text) throws IOException {
        out.write(Words.printable(text).stripTrailing() + "\n");
    }

    public void heading(String text) throws IOException {
        line("");
        line(text);
    }

    /** Wraps text after a lead, and indents the further lines as far. */
    public void paragraph(String lead, String text) throws IOException {
        StringBuilder current = new StringBuilder(lead);
        for (String word : text.split(" ")) {
            if (current.length() > lead.length() && current.length() + word.length() > WIDTH) {
                line(current.toString());
                current = new StringBuilder(" ".repeat(lead.length()));
            }
            current.append(word).append(' ');
        }
        line(current.toString());
    }

    /** Aligns each column to the left or the right, as its letter in {@code alignment} says: l or r. */
    public void table(String indent, String alignment, List<List<String>> rows) throws IOException {
        int[] widths = new int[alignment.length()];
        for (List<String> row : rows) {
            Arrays.setAll(
                    widths, i -> Math.max(widths[i], Words.printable(row.get(i)).length()));
        }
        for (List<String> row : rows) {
            StringJoiner cells = new StringJoiner("  ", indent, "");
            for (int i = 0; i < widths.length; i++) {
                String cell = Words.printable(row.get(i));
                String padding = " ".repeat(widths[i] - cell.length());
                cells.add(alignment.charAt(i) == 'r' ? padding + cell : cell + padding);
            }
            line(cells.toString());
        }
    }

    /** Such as "running 60%, timer 40%": the amounts that are at least a fiftieth of the whole, in their order. */
    public static String shares(Map<String, Long> amounts, long whole) {
        return amounts.entrySet().stream()
                .filter(entry -> entry.getValue() > 0 && entry.getValue() >= whole / 50)
                .map(entry -> entry.getKey() + " " + Words.percent(Words.share(entry.getValue(), whole)))
                .collect(Collectors.joining(", "));
    }
}
