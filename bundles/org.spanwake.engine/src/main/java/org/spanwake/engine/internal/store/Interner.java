package org.spanwake.engine.internal.store;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives each distinct value a number, from zero up, so that a column can refer to it. */
public final class Interner<T> {
    private final Map<T, Integer> ids = new HashMap<>();
    private final List<T> values = new ArrayList<>();

    /** The value's number. A new value gets the next one. */
    public int id(T value) {
        int id = find(value);
        if (id < 0) {
            id = values.size();
            values.add(value);
            ids.put(value, id);
        }
        return id;
    }

    /** The value's number, or -1 if it has none. */
    public int find(T value) {
        return ids.getOrDefault(value, -1);
    }

    public T get(int id) {
        return values.get(id);
    }

    public List<T> values() {
        return Collections.unmodifiableList(values);
    }
}
