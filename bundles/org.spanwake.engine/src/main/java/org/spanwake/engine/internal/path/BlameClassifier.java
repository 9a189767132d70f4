package org.spanwake.engine.internal.path;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.LongIntHashMap;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Interner;

/** Gives the pieces of paths their {@link Blame}, and numbers those. For one thread at a time. */
public final class BlameClassifier {
    private static final int NONE = -1;
    private static final int KEY_BITS = 21;

    private final MergedGraph graph;
    private final ReasonTable reasons;
    private final Interner<Blame> blames = new Interner<>();
    private final Interner<String> holders = new Interner<>();
    private final LongIntHashMap byKey = new LongIntHashMap();

    /** By the number of an operation, or by the complement of a thread's lane. */
    private final IntIntHashMap holderNumbers = new IntIntHashMap();

    /** What was last asked for, which the next piece of a path often has too. */
    private long lastKey = NONE;

    private int lastNumber;
    private int lastBehind = Spans.NONE;
    private int lastHolder;

    public BlameClassifier(MergedGraph graph) {
        this(graph, CpuOccupants.BY_THREAD);
    }

    public BlameClassifier(MergedGraph graph, CpuOccupants occupants) {
        this.graph = graph;
        this.reasons = new ReasonTable(graph, occupants);
    }

    public Blame get(int number) {
        return blames.get(number);
    }

    /** The number of a piece's blame from a time until {@link #end()}. A wait for a CPU has one for each occupant. */
    public int of(PathCursor piece, long time) {
        CauseChain chain = piece.chain();
        Delay last = DelayRules.ofState(piece);
        int state = reasons.ofState(piece, last, time);
        if (!DelayRules.decides(last, chain.directResource, piece)) {
            int beneath =
                    DelayRules.decides(last, chain.beneathResource, piece) ? state : reasons.ofLink(chain.beneath);
            return number(reasons.ofLink(chain.direct), holder(piece), beneath);
        } else if (DelayRules.isBehindOnThread(piece, last)) {
            return number(reasons.ofWorker(piece.lane()), holder(piece), state);
        }
        return number(state, NONE, NONE);
    }

    /** Until when the blame that was last asked for lasts. */
    public long end() {
        return reasons.end();
    }

    private int holder(PathCursor piece) {
        int behind = piece.behind();
        if (behind == Spans.NONE || behind != lastBehind) {
            lastBehind = behind;
            lastHolder = holder(piece, behind);
        }
        return lastHolder;
    }

    private int holder(PathCursor piece, int behind) {
        Lane thread = behind == Spans.NONE ? piece.holder() : null;
        if (behind == Spans.NONE && thread == null) {
            return NONE;
        }
        int span =
                behind != Spans.NONE ? behind : requireNonNull(thread).owners().valueAt(piece.start());
        int key = span != Spans.NONE
                ? graph.spans().operationId(graph.tree().root(span))
                : ~requireNonNull(thread).index();
        int number = holderNumbers.getOrDefault(key, NONE);
        if (number == NONE) {
            number = holders.id(
                    key >= 0
                            ? graph.spans().name(key)
                            : "the thread " + graph.lane(~key).thread().name());
            holderNumbers.put(key, number);
        }
        return number;
    }

    private int number(int direct, int holder, int beneath) {
        if (((direct | holder + 1 | beneath + 1) >>> KEY_BITS) != 0) {
            return blames.id(blame(direct, holder, beneath));
        }
        long key = ((long) direct << KEY_BITS | holder + 1) << KEY_BITS | beneath + 1;
        if (key != lastKey) {
            lastKey = key;
            lastNumber = byKey.getOrDefault(key, NONE);
        }
        if (lastNumber == NONE) {
            lastNumber = blames.id(blame(direct, holder, beneath));
            byKey.put(key, lastNumber);
        }
        return lastNumber;
    }

    private Blame blame(int direct, int holder, int beneath) {
        return new Blame(
                reasons.get(direct),
                holder == NONE ? "" : holders.get(holder),
                beneath == NONE ? null : reasons.get(beneath));
    }
}
