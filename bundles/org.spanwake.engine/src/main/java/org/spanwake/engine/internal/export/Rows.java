package org.spanwake.engine.internal.export;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.text.Words;

/** Writes a table as CSV, or as a JSON array of objects. A cell is a string, a number, or null for none. */
interface Rows extends AutoCloseable {
    void row(List<? extends @Nullable Object> cells) throws IOException;

    /** Ends the table, and leaves its writer open. */
    @Override
    void close() throws IOException;

    static Rows open(Format format, List<String> columns, Writer out) throws IOException {
        return format == Format.JSON ? new Json(columns, out) : new Csv(columns, out);
    }

    /** Text from a trace must not reach a spreadsheet as a formula, nor a terminal as an escape sequence. */
    final class Csv implements Rows {
        private final CSVPrinter printer;

        Csv(List<String> columns, Writer out) throws IOException {
            printer = new CSVPrinter(
                    out, CSVFormat.RFC4180.builder().setRecordSeparator('\n').get());
            printer.printRecord(columns);
        }

        @Override
        public void row(List<? extends @Nullable Object> cells) throws IOException {
            for (Object cell : cells) {
                printer.print(cell instanceof String text ? inert(text) : cell);
            }
            printer.println();
        }

        private static String inert(String text) {
            String shown = Words.printable(text);
            String start = shown.stripLeading();
            return !start.isEmpty() && "=+-@".indexOf(start.charAt(0)) >= 0 ? "'" + shown : shown;
        }

        @Override
        public void close() throws IOException {
            printer.flush();
        }
    }

    /** One object to a line. */
    final class Json implements Rows {
        private final List<String> columns;
        private final Writer out;
        private final JsonGenerator generator;
        private String separator = "[\n";

        Json(List<String> columns, Writer out) throws IOException {
            this.columns = columns;
            this.out = out;
            this.generator = JsonValues.generator(out).setRootValueSeparator(null);
        }

        @Override
        public void row(List<? extends @Nullable Object> cells) throws IOException {
            generator.writeRaw(separator);
            separator = ",\n";
            generator.writeStartObject();
            for (int i = 0; i < columns.size(); i++) {
                generator.writeFieldName(columns.get(i));
                JsonValues.write(generator, "".equals(cells.get(i)) ? null : cells.get(i));
            }
            generator.writeEndObject();
        }

        @Override
        public void close() throws IOException {
            generator.close();
            out.write(separator.startsWith("[") ? "[]\n" : "\n]\n");
        }
    }
}
