package org.spanwake.engine.internal.totals;

import com.carrotsearch.hppc.IntIntHashMap;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.path.BlameClassifier;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSum;

/** Totals a path by state and by {@link Blame}: all that the summary needs, and quicker than {@link PathTotals}. */
public final class BlameTotals extends StateTotals implements PathSum<BlameTotals> {
    /** Most paths have fewer blames than this, and a linear search is then quickest. */
    private static final int MANY = 32;

    private final BlameClassifier classifier;

    /** Pairs of a blame's number and its time. */
    private long[] pairs = new long[16];

    private int size;

    /** The index of each blame, once there are {@link #MANY}. */
    private @Nullable IntIntHashMap indexes;

    public BlameTotals(BlameClassifier classifier) {
        this.classifier = classifier;
    }

    @Override
    public boolean isSameForWholeTrace() {
        return true;
    }

    @Override
    public void add(PathCursor cursor) {
        super.add(cursor);
        for (long time = cursor.start(); time < cursor.end(); time = classifier.end()) {
            int blame = classifier.of(cursor, time);
            add(blame, classifier.end() - time);
        }
    }

    private void add(int blame, long nanos) {
        int index = indexOf(blame);
        if (index == size) {
            pairs = 2 * size < pairs.length ? pairs : Arrays.copyOf(pairs, 4 * size);
            pairs[2 * size++] = blame;
        }
        pairs[2 * index + 1] += nanos;
    }

    /** The index that a blame has, or the one that it is about to get. */
    private int indexOf(int blame) {
        if (size < MANY) {
            int index = 0;
            while (index < size && blame(index) != blame) {
                index++;
            }
            return index;
        }
        indexes = indexes == null ? new IntIntHashMap() : indexes;
        for (int index = indexes.size(); index < size; index++) {
            indexes.put(blame(index), index);
        }
        return indexes.getOrDefault(blame, size);
    }

    @Override
    public void addAll(BlameTotals other) {
        addStates(other);
        for (int index = 0; index < other.size; index++) {
            add(other.blame(index), other.nanos(index));
        }
    }

    @Override
    public void addShared(BlameTotals shared, PathCursor cursor, int hop) {
        addStates(shared);
        for (int index = 0; index < shared.size; index++) {
            add(classifier.ofShared(shared.blame(index), cursor, hop), shared.nanos(index));
        }
    }

    /** How many blames have been given time. */
    public int size() {
        return size;
    }

    /** The classifier's number of the blame at an index below {@link #size}. */
    public int blame(int index) {
        return (int) pairs[2 * index];
    }

    public long nanos(int index) {
        return pairs[2 * index + 1];
    }
}
