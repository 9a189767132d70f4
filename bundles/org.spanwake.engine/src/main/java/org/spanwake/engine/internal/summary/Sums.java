package org.spanwake.engine.internal.summary;

import java.util.Arrays;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.path.Blames;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.sync.SpanFlag;

/** The time of some pieces of a path, by state and by the number of their {@link Blame}. It is reused. */
final class Sums {
    final long[] byState = new long[State.ALL.size()];
    long blocked;
    boolean lost;
    boolean flagged;

    /** The blames that have been given time, in the first {@link #blameCount} places, and that time. */
    int[] blames = new int[8];

    long[] blamedNanos = new long[blames.length];
    int blameCount;

    void clear() {
        Arrays.fill(byState, 0);
        blocked = 0;
        lost = false;
        flagged = false;
        blameCount = 0;
    }

    void add(PathWalker piece, Blames numbers) {
        for (long time = piece.start(); time < piece.end(); time = numbers.end()) {
            int blame = numbers.of(piece, time);
            blame(blame, numbers.end() - time);
        }
        State state = piece.state();
        byState[state.ordinal()] += piece.duration();
        blocked += piece.isBlockedByRequest() ? piece.duration() : 0;
        SpanFlag flag = piece.flag();
        lost |= flag == SpanFlag.LOST_EVENTS;
        flagged |= flag != null;
    }

    /** One path has few blames, because culprits go by name. */
    private void blame(int blame, long nanos) {
        int place = 0;
        while (place < blameCount && blames[place] != blame) {
            place++;
        }
        if (place == blameCount) {
            if (place == blames.length) {
                blames = Arrays.copyOf(blames, 2 * place);
                blamedNanos = Arrays.copyOf(blamedNanos, 2 * place);
            }
            blames[blameCount++] = blame;
            blamedNanos[place] = 0;
        }
        blamedNanos[place] += nanos;
    }

    void addAll(Sums other) {
        for (int i = 0; i < byState.length; i++) {
            byState[i] += other.byState[i];
        }
        blocked += other.blocked;
        lost |= other.lost;
        flagged |= other.flagged;
        for (int i = 0; i < other.blameCount; i++) {
            blame(other.blames[i], other.blamedNanos[i]);
        }
    }
}
