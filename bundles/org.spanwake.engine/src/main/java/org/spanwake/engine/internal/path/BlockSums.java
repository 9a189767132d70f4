package org.spanwake.engine.internal.path;

import static org.spanwake.engine.internal.path.SharedWaitTotals.FAN_OUT;

import com.carrotsearch.hppc.LongIntHashMap;
import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Keeps the sums of blocks of 4, 16, 64 and so on of a timeline's entries. Any stretch of the timeline is a few such
 * blocks and a little at each end. Not thread-safe.
 */
final class BlockSums<T> {
    private static final int MOST_CACHED = 1 << 14;

    /** Sums the time of one of the smallest blocks. */
    @FunctionalInterface
    interface Summer<T> {
        T sum(long from, long to);
    }

    private record Block<T>(long start, int entries, T sum) {}

    private final Supplier<T> empty;
    private final BiConsumer<T, T> addAll;
    private final LongIntHashMap seriesNumbers = new LongIntHashMap();
    private final LongObjectHashMap<Block<T>> blocks = new LongObjectHashMap<>();

    BlockSums(Supplier<T> empty, BiConsumer<T, T> addAll) {
        this.empty = empty;
        this.addAll = addAll;
    }

    /** How many entries the largest block has that starts with an entry and is over by a time; 0 if there is none. */
    static int largest(Timeline timeline, int first, long until) {
        int entries = 0;
        for (int size = FAN_OUT;
                first % size == 0 && size < timeline.size() - first && timeline.start(first + size) <= until;
                size *= FAN_OUT) {
            entries = size;
        }
        return entries;
    }

    /** Numbers a lane together with whatever else its sums depend on. */
    int series(Lane lane, int variant) {
        long key = (long) variant << Integer.SIZE | lane.index();
        seriesNumbers.putIfAbsent(key, seriesNumbers.size());
        return seriesNumbers.get(key);
    }

    T get(int series, Timeline timeline, int first, int entries, Summer<T> summer) {
        // Blocks are aligned to their size, so the middle entry identifies one.
        long key = (long) series << Integer.SIZE | first + entries / 2;
        Block<T> cached = blocks.get(key);
        if (cached != null) {
            return cached.sum();
        }
        T sum = entries == FAN_OUT ? summer.sum(timeline.start(first), timeline.start(first + entries)) : empty.get();
        for (int part = 0, size = entries / FAN_OUT; size > 1 && part < FAN_OUT; part++) {
            addAll.accept(sum, get(series, timeline, first + part * size, size, summer));
        }
        blocks.put(key, new Block<>(timeline.start(first), entries, sum));
        return sum;
    }

    /**
     * Shrinks a full cache. Requests come in order of time, so blocks from the past go first. Then the smallest go,
     * which are quick to sum again.
     */
    void evict(long now) {
        if (blocks.size() <= MOST_CACHED) {
            return;
        }
        blocks.removeAll((key, block) -> block.start() < now);
        for (int least = FAN_OUT; blocks.size() > MOST_CACHED / 2; least *= FAN_OUT) {
            int entries = least;
            blocks.removeAll((key, block) -> block.entries() == entries);
        }
    }
}
