package org.spanwake.engine.internal.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the fields of one row of a table in an index file. Each named field of a table is stored as one
 * column. A field holds a number, a string, a whole column, or some rows of a nested table. All rows of a table must
 * have the same fields.
 */
public final class Row {
    /** The index of the column that lists the named columns. The two columns before it hold the file's strings. */
    private static final int DIRECTORY = 2;

    /** What all rows of a file share. Equal strings are written once, and so is a column that is used twice. */
    private static final class Contents {
        final List<LongColumn> written = new ArrayList<>();
        final Map<LongColumn, Integer> columnIds = new IdentityHashMap<>();
        final Map<String, Integer> textIds = new HashMap<>();
        final Map<String, LongColumn> named = new TreeMap<>();
        final IntFunction<LongColumn> stored;
        final TextColumn texts;
        /** The strings that have been read, so that rows share them. */
        final @Nullable String[] readTexts;

        Contents(IntFunction<LongColumn> stored, TextColumn texts) {
            this.stored = stored;
            this.texts = texts;
            readTexts = new String[texts.size()];
        }

        int add(LongColumn column) {
            return columnIds.computeIfAbsent(column, unused -> {
                written.add(column);
                return written.size() - 1;
            });
        }
    }

    /**
     * What the rows of one table share, so that a field is found without joining its name anew.
     *
     * @param prefix the start of the names of its columns, such as "host.thread."
     */
    private record Table(String prefix, Map<String, LongColumn> columns, Map<String, Table> nested) {
        Table(String prefix) {
            this(prefix, new ConcurrentHashMap<>(), new ConcurrentHashMap<>());
        }
    }

    private final Contents file;
    private final Table table;
    private final int index;

    private Row(Contents file, Table table, int index) {
        this.file = file;
        this.table = table;
        this.index = index;
    }

    /** Writes a file whose top table has one row, which {@code content} fills. */
    public static void write(FileChannel channel, long mostBytes, Consumer<Row> content) throws IOException {
        Contents file = new Contents(number -> new LongColumn(), new TextColumn());
        LongColumn directory = new LongColumn();
        List.of(file.texts.words, file.texts.places, directory).forEach(file::add);
        content.accept(new Row(file, new Table(""), 0));
        file.named.forEach((name, column) -> directory.add(file.texts.add(name), file.add(column)));
        ColumnFile.write(channel, file.written, mostBytes);
    }

    /**
     * Returns the row of a file's top table.
     *
     * @throws IOException if the file is damaged, or is of another kind
     */
    public static Row read(FileChannel channel) throws IOException {
        ColumnFile columns = ColumnFile.read(channel);
        Contents file = new Contents(columns::column, new TextColumn(columns.column(0), columns.column(1)));
        LongColumn directory = columns.column(DIRECTORY);
        for (int i = 0; i < directory.size(); i += 2) {
            file.named.put(file.texts.get((int) directory.get(i)), columns.column((int) directory.get(i + 1)));
        }
        return new Row(file, new Table(""), 0);
    }

    private LongColumn column(String name) {
        LongColumn column = table.columns.get(name);
        if (column == null) {
            column = file.named.computeIfAbsent(table.prefix + name, unused -> new LongColumn());
            table.columns.put(name, column);
        }
        return column;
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
        return put(name, file.add(values));
    }

    public Row put(String name, IntColumn values) {
        return put(name, values.pairs).put(name + ".size", values.size());
    }

    public Row put(String name, TextColumn texts) {
        return put(name, texts.words).put(name + ".places", texts.places);
    }

    public Row put(String name, Timeline timeline) {
        nested(name).put("words", timeline.words).put("entries", IntColumn.pair(timeline.offset, timeline.size()));
        return this;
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
        Table nested = table.nested.get(name);
        if (nested == null) {
            nested = new Table(table.prefix + name + ".");
            table.nested.put(name, nested);
        }
        return new Row(file, nested, index);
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
        int id = integer(name);
        String text = file.readTexts[id];
        if (text == null) {
            text = file.texts.get(id);
            file.readTexts[id] = text;
        }
        return text;
    }

    public LongColumn longs(String name) {
        return file.stored.apply(integer(name));
    }

    public IntColumn ints(String name) {
        return new IntColumn(longs(name), integer(name + ".size"));
    }

    public TextColumn textColumn(String name) {
        return new TextColumn(longs(name), longs(name + ".places"));
    }

    public Timeline timeline(String name) {
        Row fields = nested(name);
        long entries = fields.number("entries");
        return new Timeline(fields.longs("words"), IntColumn.half(entries, 0), IntColumn.half(entries, 1));
    }

    public List<String> texts(String name) {
        return rows(name, row -> row.text("text"));
    }

    /** Reads what {@link #putRows} wrote. */
    public <T> List<T> rows(String name, Function<Row, T> load) {
        Table nested = nested(name).table;
        List<T> items = new ArrayList<>();
        for (int row = index == 0 ? 0 : (int) column(name).get(index - 1), end = integer(name); row < end; row++) {
            items.add(load.apply(new Row(file, nested, row)));
        }
        return items;
    }
}
