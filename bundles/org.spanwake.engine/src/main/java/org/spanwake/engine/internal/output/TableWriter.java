package org.spanwake.engine.internal.output;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.text.Words;

/** Writes the rows of a {@link Table} in one format. */
public interface TableWriter<R> {
    void row(R row) throws IOException;

    /**
     * Ends the table, and leaves its output open. It is not called after a failure, so that no cut table looks whole.
     */
    void finish() throws IOException;

    static <R> TableWriter<R> open(Table<R> table, Format format, Writer out) throws IOException {
        return format == Format.JSON ? new JsonArray<>(table.columns(), out) : new Csv<>(table.columns(), out);
    }

    /** Writes CSV. It escapes text that a spreadsheet would run as a formula, or a terminal as an escape sequence. */
    record Csv<R>(List<Table.Column<R>> columns, CSVPrinter printer) implements TableWriter<R> {
        private static final CSVFormat DIALECT =
                CSVFormat.RFC4180.builder().setRecordSeparator('\n').get();

        Csv(List<Table.Column<R>> columns, Writer out) throws IOException {
            this(columns, new CSVPrinter(out, DIALECT));
            printer.printRecord(columns.stream().map(Table.Column::name));
        }

        @Override
        public void row(R row) throws IOException {
            for (Table.Column<R> column : columns) {
                Object cell = column.value().apply(row);
                printer.print(cell instanceof String text ? harmless(text) : cell);
            }
            printer.println();
        }

        private static String harmless(String text) {
            String shown = Words.printable(text);
            String start = shown.stripLeading();
            return !start.isEmpty() && "=+-@".indexOf(start.charAt(0)) >= 0 ? "'" + shown : shown;
        }

        @Override
        public void finish() throws IOException {
            printer.flush();
        }
    }

    /** Writes a JSON array with one object to a line. Empty text is written as null. */
    final class JsonArray<R> implements TableWriter<R> {
        private final List<Table.Column<R>> columns;
        private final JsonGenerator generator;
        private String separator = "[\n";

        JsonArray(List<Table.Column<R>> columns, Writer out) throws IOException {
            this.columns = columns;
            // Cells are plain values, which a generator writes faster with no mapper.
            generator =
                    Json.MAPPER.createGenerator(out).setRootValueSeparator(null).setCodec(null);
        }

        @Override
        public void row(R row) throws IOException {
            generator.writeRaw(separator);
            separator = ",\n";
            generator.writeStartObject();
            for (Table.Column<R> column : columns) {
                Object cell = column.value().apply(row);
                generator.writeObjectField(column.name(), "".equals(cell) ? null : cell);
            }
            generator.writeEndObject();
        }

        @Override
        public void finish() throws IOException {
            generator.writeRaw(separator.startsWith("[") ? "[]\n" : "\n]\n");
            generator.close();
        }
    }
}
