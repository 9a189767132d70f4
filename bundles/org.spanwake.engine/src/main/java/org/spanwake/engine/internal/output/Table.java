package org.spanwake.engine.internal.output;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongBiFunction;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Defines the named and typed columns of a result whose rows are of type {@code R}. A {@link TableWriter} writes it.
 */
public final class Table<R> {
    /** What a column holds. Where a row has no value, text is empty and a number is null. */
    public enum Type {
        TEXT,
        INTEGER,
        BOOLEAN
    }

    public record Column<R>(String name, Type type, Function<R, ? extends @Nullable Object> value) {}

    private final List<Column<R>> columns = new ArrayList<>();

    public Table<R> column(String name, Type type, Function<R, ? extends @Nullable Object> value) {
        columns.add(new Column<>(name, type, value));
        return this;
    }

    public Table<R> text(String name, Function<R, String> value) {
        return column(name, Type.TEXT, value);
    }

    /** Adds a column of integers. The value is null where a row has none. */
    public Table<R> integer(String name, Function<R, @Nullable Number> value) {
        return column(name, Type.INTEGER, value);
    }

    /** Adds a column of nanoseconds for each key, named after the key with the suffix {@code _ns}. */
    public <K> Table<R> times(List<K> keys, Function<K, String> name, ToLongBiFunction<R, K> nanos) {
        keys.forEach(key -> integer(name.apply(key) + "_ns", row -> nanos.applyAsLong(row, key)));
        return this;
    }

    /** Adds another table's columns, which describe a part of each row. Where that part is null, so are they. */
    public <P> Table<R> include(Table<P> table, Function<R, @Nullable P> part) {
        table.columns.forEach(column -> column(
                column.name,
                column.type,
                row -> Optional.ofNullable(part.apply(row)).map(column.value).orElse(null)));
        return this;
    }

    public List<Column<R>> columns() {
        return Collections.unmodifiableList(columns);
    }

    /** A row as an object of a JSON document. */
    public Map<String, @Nullable Object> toMap(R row) {
        Map<String, @Nullable Object> object = new LinkedHashMap<>();
        columns.forEach(column -> object.put(column.name, column.value.apply(row)));
        return object;
    }

    public void write(Stream<R> rows, Format format, Writer out) throws IOException {
        TableWriter<R> writer = TableWriter.open(this, format, out);
        IOConsumer.forEach(rows, writer::row);
        writer.finish();
    }
}
