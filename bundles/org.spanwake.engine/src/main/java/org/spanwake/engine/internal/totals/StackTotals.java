package org.spanwake.engine.internal.totals;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSum;
import org.spanwake.engine.internal.path.WaitingSpan;

/**
 * The time of one request's path by the span that waits, the kind of its wait, the blocking operation and the state.
 */
final class StackTotals implements PathSum<StackTotals> {
    /** In a shared sum, these stand for the span of a waiter, and for the time on that waiter's own thread. */
    private static final int WAITER = -2;

    private static final int ON_WAITER = -3;

    /** The blocker is the number of an operation, or {@link Spans#NONE}. */
    record Key(int span, @Nullable Wait kind, int blocker) {}

    final Map<Key, long[]> byState = new HashMap<>();
    private final WaitingSpan.Finder waiters = new WaitingSpan.Finder();

    /** The next piece often has the same key as the last. */
    private @Nullable Key lastKey;

    private long[] lastAmounts = {};

    @Override
    public void add(PathCursor piece) {
        MergedGraph graph = piece.graph();
        int behind = piece.behind();
        int blocker = behind == Spans.NONE
                ? Spans.NONE
                : graph.spans().operationId(graph.tree().root(behind));
        WaitingSpan waiting =
                piece.isShared() ? new WaitingSpan(piece.isOnWaiter() ? ON_WAITER : WAITER, null) : waiters.find(piece);
        amounts(waiting, blocker)[piece.state().ordinal()] += piece.duration();
    }

    private long[] amounts(WaitingSpan waiting, int blocker) {
        Link link = waiting.link();
        Wait kind = link == null ? null : link.kind();
        if (lastKey == null
                || lastKey.span() != waiting.span()
                || lastKey.kind() != kind
                || lastKey.blocker() != blocker) {
            lastKey = new Key(waiting.span(), kind, blocker);
            lastAmounts = byState.computeIfAbsent(lastKey, key -> new long[State.ALL.size()]);
        }
        return lastAmounts;
    }

    private void addAll(StackTotals other, IntFunction<WaitingSpan> waiting) {
        other.byState.forEach((key, nanos) -> {
            long[] amounts = amounts(waiting.apply(key.span()), key.blocker());
            Arrays.setAll(amounts, state -> amounts[state] + nanos[state]);
        });
    }

    @Override
    public void addAll(StackTotals other) {
        addAll(other, span -> new WaitingSpan(span, null));
    }

    @Override
    public void addShared(StackTotals shared, PathCursor inWait, int hop) {
        WaitingSpan waiting = waiters.behind(inWait, hop);
        int owner = inWait.laneAt(hop - 1).owners().valueAt(inWait.start());
        addAll(
                shared,
                span -> span == ON_WAITER && WaitingSpan.isOwn(owner, inWait) ? new WaitingSpan(owner, null) : waiting);
    }
}
