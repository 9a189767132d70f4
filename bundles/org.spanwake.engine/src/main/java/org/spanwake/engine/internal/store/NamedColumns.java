package org.spanwake.engine.internal.store;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The base of classes whose data is columns. A subclass declares each column with a name, and can then be saved to an
 * index and loaded with no further code.
 */
public abstract class NamedColumns {
    private final @Nullable Row stored;
    private final List<Consumer<Row>> savers = new ArrayList<>();

    /** Loads the columns from a row that {@link #save} wrote, or starts with empty ones if it is null. */
    protected NamedColumns(@Nullable Row stored) {
        this.stored = stored;
    }

    protected final LongColumn longs(String name) {
        LongColumn column = stored == null ? new LongColumn() : stored.longs(name);
        savers.add(row -> row.put(name, column));
        return column;
    }

    protected final IntColumn ints(String name) {
        IntColumn column = stored == null ? new IntColumn() : stored.ints(name);
        savers.add(row -> row.put(name, column));
        return column;
    }

    public void save(Row row) {
        savers.forEach(saver -> saver.accept(row));
    }
}
