package org.spanwake.engine.internal.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Reads and writes the fields of one row of a table in an index file. Each named field of a table is stored as one
 * column. A field holds a number, a string, a whole column, or some rows of a nested table. All rows of a table must
 * have the same fields.
 */
public final class Row {
    /** The index of the column that lists the named columns. The two columns before it hold the file's strings. */
    private static final int DIRECTORY = 2;

    /** What all rows of a file share. Equal strings are written once. */
    private record Contents(
            List<LongColumn> columns, TextColumn texts, Map<String, Integer> textIds, Map<String, LongColumn> named) {}

    private final Contents file;

    /** The start of the names of this table's columns, such as "host.thread.". */
    private final String prefix;

    private final int index;

    private Row(Contents file, String prefix, int index) {
        this.file = file;
        this.prefix = prefix;
        this.index = index;
    }

    /** Writes a file whose top table has one row, which {@code content} fills. */
    public static void write(FileChannel channel, long mostBytes, Consumer<Row> content) throws IOException {
        TextColumn texts = new TextColumn();
        LongColumn directory = new LongColumn();
        List<LongColumn> columns = new ArrayList<>(List.of(texts.words, texts.places, directory));
        Contents file = new Contents(columns, texts, new HashMap<>(), new TreeMap<>());
        content.accept(new Row(file, "", 0));
        file.named.forEach((name, column) -> {
            directory.add(texts.add(name), file.columns.size());
            file.columns.add(column);
        });
        ColumnFile.write(channel, file.columns, mostBytes);
    }

    /**
     * Returns the row of a file's top table.
     *
     * @throws IOException if the file is damaged, or is of another kind
     */
    public static Row read(FileChannel channel) throws IOException {
        List<LongColumn> columns = ColumnFile.read(channel);
        Contents file =
                new Contents(columns, new TextColumn(columns.get(0), columns.get(1)), Map.of(), new HashMap<>());
        LongColumn directory = columns.get(DIRECTORY);
        for (int i = 0; i < directory.size(); i += 2) {
            file.named.put(file.texts.get((int) directory.get(i)), columns.get((int) directory.get(i + 1)));
        }
        return new Row(file, "", 0);
    }

    private LongColumn column(String name) {
        return file.named.computeIfAbsent(prefix + name, unused -> new LongColumn());
    }

    public Row put(String name, long value) {
        column(name).add(value);
        return this;
    }

    public Row put(String name, boolean value) {
        return put(name, value ? 1 : 0);
    }

    public Row put(String name, String text) {
        return put(name, file.textIds.computeIfAbsent(text, file.texts::add));
    }

    public Row put(String name, LongColumn values) {
        file.columns.add(values);
        return put(name, file.columns.size() - 1);
    }

    public Row put(String name, IntColumn values) {
        return put(name, values.pairs).put(name + ".size", values.size());
    }

    public Row put(String name, TextColumn texts) {
        return put(name, texts.words).put(name + ".places", texts.places);
    }

    public Row put(String name, Timeline timeline) {
        return put(name, timeline.words);
    }

    /** Adds a row to a nested table for each item. */
    public <T> Row putRows(String name, Collection<T> items, BiConsumer<T, Row> save) {
        LongColumn ends = column(name);
        ends.add(items.size() + (ends.isEmpty() ? 0 : ends.get(ends.size() - 1)));
        Row nested = nested(name);
        items.forEach(item -> save.accept(item, nested));
        return this;
    }

    public Row putTexts(String name, Collection<String> texts) {
        return putRows(name, texts, (text, row) -> row.put("text", text));
    }

    /** A group of this row's fields, whose names all start with {@code name}. */
    public Row nested(String name) {
        return new Row(file, prefix + name + ".", index);
    }

    public long number(String name) {
        return column(name).get(index);
    }

    public int integer(String name) {
        return (int) number(name);
    }

    public boolean flag(String name) {
        return number(name) != 0;
    }

    public String text(String name) {
        return file.texts.get(integer(name));
    }

    public LongColumn longs(String name) {
        return file.columns.get(integer(name));
    }

    public IntColumn ints(String name) {
        return new IntColumn(longs(name), integer(name + ".size"));
    }

    public TextColumn textColumn(String name) {
        return new TextColumn(longs(name), longs(name + ".places"));
    }

    public Timeline timeline(String name) {
        return new Timeline(longs(name));
    }

    public List<String> texts(String name) {
        return rows(name, row -> row.text("text"));
    }

    /** Reads what {@link #putRows} wrote. */
    public <T> List<T> rows(String name, Function<Row, T> load) {
        String nested = prefix + name + ".";
        List<T> items = new ArrayList<>();
        for (int row = index == 0 ? 0 : (int) column(name).get(index - 1), end = integer(name); row < end; row++) {
            items.add(load.apply(new Row(file, nested, row)));
        }
        return items;
    }
}
