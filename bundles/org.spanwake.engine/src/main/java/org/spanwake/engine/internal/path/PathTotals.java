package org.spanwake.engine.internal.path;

import com.carrotsearch.hppc.IntLongHashMap;
import java.util.Set;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.sync.SpanFlag;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.text.Words;

/**
 * The time of one span's path by cause, by state, by owner and by wait. Each of the first three adds up to its
 * duration.
 */
public final class PathTotals {
    private final long[] byState = new long[State.ALL.size()];
    private final long[] byWait = new long[Wait.ALL.size()];
    private final Set<SpanFlag> flags;
    private long own;
    private long blocked;
    private long unowned;
    private int topBlocker = Spans.NONE;
    private final long[] byCause = new long[Cause.ALL.size()];
    private long behind;
    private final IntLongHashMap blockers = new IntLongHashMap();
    private final IntLongHashMap lanes = new IntLongHashMap();

    public PathTotals(MergedGraph graph, PathWalker piece, int span) {
        flags = graph.spans().flags(span);
        for (piece.walk(span); piece.next(); ) {
            long nanos = piece.duration();
            byState[piece.state().ordinal()] += nanos;
            if (piece.hasLane()) {
                lanes.addTo(piece.lane().index(), nanos);
            }
            Link wait = piece.firstWait();
            if (wait != null) {
                byWait[wait.kind().ordinal()] += nanos;
            }
            byCause[piece.cause().ordinal()] += nanos;
            int holder = piece.behind();
            if (holder != Spans.NONE) {
                behind += nanos;
                int request = graph.tree().root(holder);
                topBlocker = blockers.addTo(request, nanos) > blockers.get(topBlocker) ? request : topBlocker;
            }
            if (piece.isBlockedByRequest()) {
                blocked += nanos;
            } else if (piece.owner() == Spans.NONE) {
                unowned += nanos;
            } else {
                own += nanos;
            }
            SpanFlag flag = piece.flag();
            if (flag != null) {
                flags.add(flag);
            }
        }
    }

    public long in(State state) {
        return byState[state.ordinal()];
    }

    public long in(Cause cause) {
        return byCause[cause.ordinal()];
    }

    /** Behind other requests, whatever those were doing. */
    public long behind() {
        return behind;
    }

    /** By a request's root, how long this span was behind it. */
    public IntLongHashMap byBlocker() {
        return blockers;
    }

    /** By a lane, how long the path was on it. */
    public IntLongHashMap byLane() {
        return lanes;
    }

    public long in(Wait wait) {
        return byWait[wait.ordinal()];
    }

    /** On threads that worked for the span's own trace. */
    public long own() {
        return own;
    }

    /** On threads that worked for another trace. */
    public long blocked() {
        return blocked;
    }

    /** On threads that worked for no span. */
    public long unowned() {
        return unowned;
    }

    /** The root of the request that it was behind for longest, or {@link Spans#NONE}. */
    public int topBlocker() {
        return topBlocker;
    }

    public Set<SpanFlag> flags() {
        return flags;
    }

    public String quality() {
        return Words.ids(flags);
    }
}
