package org.spanwake.engine.internal.totals;

import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.cursors.IntLongCursor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Amounts of time by a number, such as that of a blocking request. A shared sum has an amount for each request in a
 * queue, so it is referred to and not copied: copying would cost each waiter the length of the queue. Not thread-safe.
 */
final class KeyedTimes {
    /** The key with most time in some parts together. Each object stands for one list of parts. */
    private static final class Top {
        static final Top NONE = new Top(-1, 0);

        final int key;
        final long nanos;

        Top(int key, long nanos) {
            this.key = key;
            this.nanos = nanos;
        }
    }

    private final IntLongHashMap own = new IntLongHashMap();
    private final List<KeyedTimes> parts = new ArrayList<>(0);
    private long total;

    /** By the top of the parts that were taken before this one, the top with this one too. */
    private @Nullable Map<Top, Top> tops;

    void add(int key, long nanos) {
        own.addTo(key, nanos);
        total += nanos;
    }

    /** Adds other amounts, which must not change afterwards. */
    void addAll(KeyedTimes other) {
        if (other.total > 0) {
            parts.add(other);
            total += other.total;
        }
    }

    /** All amounts of several together. A part that many of them have is read once. */
    static IntLongHashMap sum(Stream<KeyedTimes> several) {
        IntLongHashMap sum = new IntLongHashMap();
        Map<KeyedTimes, Integer> uses = new IdentityHashMap<>();
        several.forEach(times -> {
            Amounts.addAll(times.own, sum);
            times.parts.forEach(part -> uses.merge(part, 1, Integer::sum));
        });
        uses.forEach((part, count) -> {
            for (IntLongCursor amount : part.all()) {
                sum.addTo(amount.key, count * amount.value);
            }
        });
        return sum;
    }

    long total() {
        return total;
    }

    /** The amounts that are in none of the {@link #parts}. */
    IntLongHashMap own() {
        return own;
    }

    List<KeyedTimes> parts() {
        return parts;
    }

    /** All amounts, which takes as long as there are keys. */
    IntLongHashMap all() {
        if (parts.isEmpty()) {
            return own;
        }
        own.ensureCapacity(own.size() + keysInParts());
        for (KeyedTimes part : parts) {
            Amounts.addAll(part.all(), own);
        }
        parts.clear();
        return own;
    }

    private int keysInParts() {
        int keys = 0;
        for (KeyedTimes part : parts) {
            keys += part.all().size();
        }
        return keys;
    }

    long get(int key) {
        return own.get(key) + inParts(key, parts.size());
    }

    private long inParts(int key, int count) {
        long nanos = 0;
        for (int i = 0; i < count; i++) {
            nanos += parts.get(i).all().get(key);
        }
        return nanos;
    }

    /**
     * The same as {@link Amounts#largest}. A further part can bring only one of its own keys to the top. The largest
     * parts are taken first, because the next waiter has those too, and then finds their top ready.
     */
    int largest() {
        long keys = keysInParts();
        if (keys <= (long) parts.size() * parts.size()) {
            return Amounts.largest(all());
        }
        parts.sort(Comparator.comparingInt(part -> -part.own.size()));
        Top top = Top.NONE;
        long lookUps = 0;
        for (int i = 0; i < parts.size(); i++) {
            KeyedTimes part = parts.get(i);
            part.tops = part.tops == null ? new HashMap<>(2) : part.tops;
            Top next = part.tops.get(top);
            if (next == null) {
                lookUps += (long) i * part.own.size();
                if (lookUps > keys) {
                    // Few waiters have the same parts, as at a lock that serves them out of order.
                    return Amounts.largest(all());
                }
                next = with(top, part.own, i);
                part.tops.put(top, next);
            }
            top = next;
        }
        return with(top, own, parts.size()).key;
    }

    /** The top of some further amounts and the first few parts, given the top of those parts. */
    private Top with(Top earlier, IntLongHashMap further, int count) {
        int key = earlier.key;
        long most = earlier.nanos;
        for (IntLongCursor amount : further) {
            long nanos = amount.value + inParts(amount.key, count);
            if (nanos > most || (nanos == most && amount.key < key)) {
                key = amount.key;
                most = nanos;
            }
        }
        return new Top(key, most);
    }
}
