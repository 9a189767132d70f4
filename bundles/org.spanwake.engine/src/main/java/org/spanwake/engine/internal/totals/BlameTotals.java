package org.spanwake.engine.internal.totals;

import java.util.Arrays;
import org.spanwake.engine.internal.path.BlameClassifier;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSum;

/**
 * The time of a path by state and by {@link Blame}. It is what the summary needs, and is quicker than {@link
 * PathTotals}.
 */
public final class BlameTotals extends StateTotals implements PathSum<BlameTotals> {
    private final BlameClassifier classifier;

    /** In turn, the number of a blame and its time. One path has few blames, so a search through them is quick. */
    private long[] pairs = new long[16];

    private int size;

    public BlameTotals(BlameClassifier classifier) {
        this.classifier = classifier;
    }

    @Override
    public void add(PathCursor piece) {
        super.add(piece);
        for (long time = piece.start(); time < piece.end(); time = classifier.end()) {
            int blame = classifier.of(piece, time);
            add(blame, classifier.end() - time);
        }
    }

    private void add(int blame, long nanos) {
        int place = 0;
        while (place < size && blame(place) != blame) {
            place++;
        }
        if (place == size) {
            pairs = 2 * size < pairs.length ? pairs : Arrays.copyOf(pairs, 4 * size);
            pairs[2 * size++] = blame;
        }
        pairs[2 * place + 1] += nanos;
    }

    @Override
    public void addAll(BlameTotals other) {
        addStates(other);
        for (int place = 0; place < other.size; place++) {
            add(other.blame(place), other.nanos(place));
        }
    }

    @Override
    public void addShared(BlameTotals shared, PathCursor inWait, int hop) {
        addAll(shared);
    }

    /** How many blames have been given time. */
    public int size() {
        return size;
    }

    /** The classifier's number for one of them. */
    public int blame(int place) {
        return (int) pairs[2 * place];
    }

    public long nanos(int place) {
        return pairs[2 * place + 1];
    }
}
