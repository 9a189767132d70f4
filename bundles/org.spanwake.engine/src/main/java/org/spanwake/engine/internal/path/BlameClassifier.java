package org.spanwake.engine.internal.path;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.LongIntHashMap;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.stacks.Stacks;
import org.spanwake.engine.internal.store.Interner;

/** Finds the {@link Blame} of each piece of a path, as a number that is cheap to total by. Not thread-safe. */
public final class BlameClassifier {
    private static final int NONE = -1;
    private static final int KEY_BITS = 21;

    private final MergedGraph graph;
    private final ReasonTable reasons;
    private final @Nullable SiteClassifier sites;
    private final Interner<Blame> blames = new Interner<>();
    private final Interner<String> holders = new Interner<>();
    private final LongIntHashMap byKey = new LongIntHashMap();

    /** Caches numbers in {@link #holders}. A key is an operation's number, or the complement of a lane's index. */
    private final IntIntHashMap holderNumbers = new IntIntHashMap();

    /** The last lookups, which the next piece of a path often repeats. */
    private long lastKey = NONE;

    private int lastNumber;
    private int lastBlocker = Spans.NONE;
    private int lastHolder;

    public BlameClassifier(MergedGraph graph, CpuOccupants occupants, Stacks stacks) {
        this.sites = stacks.isEmpty() ? null : new SiteClassifier(stacks, blames);
        this.graph = graph;
        this.reasons = new ReasonTable(graph, occupants);
    }

    public Blame get(int number) {
        return blames.get(number);
    }

    /** The number of the piece's blame from a time to {@link #end}. A wait for a CPU has a blame per occupant. */
    public int of(PathCursor cursor, long time) {
        int blame = withoutSite(cursor, time);
        return sites == null ? blame : sites.locate(blame, cursor, time);
    }

    /** The number that a blame of a shared path has for one waiter, whose wait is a hop of the cursor. */
    public int ofShared(int blame, PathCursor cursor, int hop) {
        return sites == null ? blame : sites.locateShared(blame, cursor, hop);
    }

    private int withoutSite(PathCursor cursor, long time) {
        LinkChain chain = cursor.chain();
        Delay stateDelay = DelayRules.ofState(cursor);
        int stateReason = reasons.ofState(cursor, stateDelay, time);
        if (!DelayRules.stateOverrides(stateDelay, chain.directResource, cursor)) {
            int underlying = DelayRules.stateOverrides(stateDelay, chain.underlyingResource, cursor)
                    ? stateReason
                    : reasons.ofLink(chain.underlyingLink);
            return number(reasons.ofLink(chain.directLink), holder(cursor), underlying);
        } else if (DelayRules.isQueuedOnOwnThread(cursor, stateDelay)) {
            return number(reasons.ofWorker(cursor.lane()), holder(cursor), stateReason);
        }
        return number(stateReason, NONE, NONE);
    }

    /** When the blame that {@link #of} last returned stops applying. */
    public long end() {
        return sites == null ? reasons.end() : Math.min(reasons.end(), sites.end());
    }

    /** The number of the holder's name: the operation of its request, or else its thread. */
    private int holder(PathCursor cursor) {
        int blocker = cursor.behind();
        if (blocker != Spans.NONE) {
            if (blocker != lastBlocker) {
                lastBlocker = blocker;
                lastHolder = holderNumber(requestOperation(blocker));
            }
            return lastHolder;
        }
        Lane thread = cursor.holder();
        if (thread == null) {
            return NONE;
        }
        int span = cursor.holderSpan();
        return holderNumber(span == Spans.NONE ? ~thread.index() : requestOperation(span));
    }

    private int requestOperation(int span) {
        return graph.spans().operationId(graph.tree().root(span));
    }

    private int holderNumber(int key) {
        int number = holderNumbers.getOrDefault(key, NONE);
        if (number == NONE) {
            number = holders.id(
                    key >= 0
                            ? graph.spans().name(key)
                            : Blame.THREAD_PREFIX + graph.lane(~key).thread().name());
            holderNumbers.put(key, number);
        }
        return number;
    }

    /** Numbers a blame by its parts. They are packed into one key for the cache, unless one is too large. */
    private int number(int direct, int holder, int underlying) {
        if (((direct | holder + 1 | underlying + 1) >>> KEY_BITS) != 0) {
            return blames.id(blame(direct, holder, underlying));
        }
        long key = ((long) direct << KEY_BITS | holder + 1) << KEY_BITS | underlying + 1;
        if (key != lastKey) {
            lastKey = key;
            lastNumber = byKey.getOrDefault(key, NONE);
        }
        if (lastNumber == NONE) {
            lastNumber = blames.id(blame(direct, holder, underlying));
            byKey.put(key, lastNumber);
        }
        return lastNumber;
    }

    private Blame blame(int direct, int holder, int underlying) {
        String holderName = holder == NONE ? "" : holders.get(holder);
        return new Blame(
                reasons.get(direct), holderName, underlying == NONE ? null : reasons.get(underlying), Site.NONE);
    }
}
