package org.spanwake.engine.internal.path;

import com.carrotsearch.hppc.IntArrayList;
import java.util.Arrays;
import java.util.function.Predicate;
import org.spanwake.engine.internal.graph.Lane;

/** Finds the hops of a cursor whose lanes are of interest, without looking at each hop again for every piece. */
public final class HopFinder {
    private final Predicate<Lane> wanted;

    // By hop: the serial of the frame that was last there, and the answer for it.
    private long[] serials = {};
    private int[] answers = {};

    /** It is for one cursor. */
    public HopFinder(Predicate<Lane> wanted) {
        this.wanted = wanted;
    }

    /**
     * The wanted hops up to one, the outermost last. It leaves out the threads further out that wait for a lock, of
     * which a long queue has hundreds, and hop 0 of a shared path, which is just one of the waiters.
     */
    public IntArrayList upTo(PathCursor cursor, int hop) {
        IntArrayList hops = new IntArrayList(0);
        for (int at = nearest(cursor, hop); at >= 0; at = nearest(cursor, outer(cursor, at))) {
            hops.add(at);
        }
        return hops;
    }

    private static int outer(PathCursor cursor, int hop) {
        int outer = cursor.stack().atHop(hop).chain.lastNonLockHop - 1;
        return outer == 0 && cursor.isShared() ? -1 : outer;
    }

    private int nearest(PathCursor cursor, int hop) {
        if (hop >= serials.length) {
            serials = Arrays.copyOf(serials, 2 * hop + 1);
            answers = Arrays.copyOf(answers, serials.length);
        }
        int last = hop;
        while (last >= 0 && serials[last] != cursor.stack().atHop(last).serial && !wanted.test(cursor.laneAt(last))) {
            last = outer(cursor, last);
        }
        int answer = last >= 0 && serials[last] == cursor.stack().atHop(last).serial ? answers[last] : last;
        for (int at = hop; at > last; at = outer(cursor, at)) {
            serials[at] = cursor.stack().atHop(at).serial;
            answers[at] = answer;
        }
        return answer;
    }
}
