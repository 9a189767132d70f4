package org.spanwake.engine.internal.column;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Numbers distinct values from zero, so that a column can refer to them. */
public final class Interner<T> implements Serializable {
    private static final long serialVersionUID = 1L;

    private transient volatile @Nullable Map<T, Integer> ids;
    private final List<T> values = new ArrayList<>();

    public int id(T value) {
        int id = find(value);
        if (id < 0) {
            id = values.size();
            values.add(value);
            ids().put(value, id);
        }
        return id;
    }

    /** The value's number, or -1 if it has none. */
    public int find(T value) {
        return ids().getOrDefault(value, -1);
    }

    public T get(int id) {
        return values.get(id);
    }

    public List<T> values() {
        return Collections.unmodifiableList(values);
    }

    /** One that was read from an index is seldom asked for a number. */
    private Map<T, Integer> ids() {
        Map<T, Integer> known = ids;
        if (known == null) {
            known = new HashMap<>();
            for (T value : values) {
                known.put(value, known.size());
            }
            ids = known;
        }
        return known;
    }
}
