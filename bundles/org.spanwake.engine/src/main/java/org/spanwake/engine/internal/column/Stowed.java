package org.spanwake.engine.internal.column;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.LongArrayList;
import java.io.Serializable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Stands in a {@link PageFile} for one of HPPC's collections, which are not serializable. */
final class Stowed implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Object keys;
    private final @Nullable Object values;

    private Stowed(Object keys, @Nullable Object values) {
        this.keys = keys;
        this.values = values;
    }

    /** Any other object stands for itself. */
    static Object of(Object object) {
        if (object instanceof IntArrayList list) {
            return new Stowed(list.toArray(), null);
        } else if (object instanceof LongArrayList list) {
            return new Stowed(list.toArray(), null);
        } else if (object instanceof IntIntHashMap map) {
            int[] keys = map.keys().toArray();
            return new Stowed(keys, IntStream.of(keys).map(map::get).toArray());
        } else if (object instanceof IntObjectHashMap<?> map) {
            int[] keys = map.keys().toArray();
            return new Stowed(keys, IntStream.of(keys).mapToObj(map::get).toArray());
        }
        return object;
    }

    private Object readResolve() {
        if (keys instanceof long[] longs) {
            return LongArrayList.from(longs);
        } else if (values instanceof int[] ints) {
            return IntIntHashMap.from((int[]) keys, ints);
        } else if (values instanceof Object[] objects) {
            return IntObjectHashMap.from((int[]) keys, objects);
        }
        return IntArrayList.from((int[]) keys);
    }
}
