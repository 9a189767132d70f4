package org.spanwake.engine.internal.output;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.apache.commons.io.function.IOConsumer;
import org.spanwake.engine.internal.text.Words;

/** Writes lines, paragraphs and aligned tables for a terminal. Control characters in them are escaped. */
public record TextPage(Writer out) {
    private static final int WIDTH = 110;

    public void line(String text) throws IOException {
        out.write(Words.printable(text).stripTrailing() + "\n");
    }

    public void heading(String text) throws IOException {
        line("");
        line(text);
    }

    /** Writes {@code lead} and then the wrapped text. Further lines are indented by the width of {@code lead}. */
    public void paragraph(String lead, String text) throws IOException {
        IOConsumer.forEach(wrap(lead, " ".repeat(lead.length()), text, WIDTH), this::line);
    }

    /** Breaks a text into lines, of which the first begins with {@code lead} and the others with {@code indent}. */
    public static List<String> wrap(String lead, String indent, String text, int width) {
        List<String> lines = new ArrayList<>();
        StringBuilder current = new StringBuilder(lead);
        for (String word : text.split(" ")) {
            if (current.length() > lead.length() && current.length() + word.length() > width) {
                lines.add(current.toString());
                current = new StringBuilder(indent);
            }
            current.append(word).append(' ');
        }
        lines.add(current.toString());
        return lines;
    }

    /** Writes a table. {@code alignment} has a letter for each column: l to align it left, r for right. */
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

    /** Lists amounts as shares of a whole, such as "running 60%, timer 40%". Those below 2% are left out. */
    public static String shares(Map<String, Long> amounts, long whole) {
        return amounts.entrySet().stream()
                .filter(entry -> entry.getValue() > 0 && entry.getValue() >= whole / 50)
                .map(entry -> entry.getKey() + " " + Words.percent(entry.getValue(), whole))
                .collect(Collectors.joining(", "));
    }
}
