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
import org.spanwake.engine.internal.model.stacks.StackTable;
import org.spanwake.engine.internal.path.CodeFinder;
import org.spanwake.engine.internal.path.PathCode;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.path.PathSum;
import org.spanwake.engine.internal.path.WaitingSpan;

/** Totals a request's path for {@link PathStacks}: by waiting span, kind of wait, blocker, code and state. */
final class StackTotals implements PathSum<StackTotals> {
    // A shared sum does not know the waiting span. It uses WAITER instead, or ON_WAITER on the waiter's own thread.
    private static final int WAITER = -2;
    private static final int ON_WAITER = -3;

    /** One stack without its state. The blocker is the number of an operation, or {@link Spans#NONE}. */
    record Key(int span, @Nullable Wait kind, int blocker, int stack, int holderStack) {}

    final Map<Key, long[]> byState = new HashMap<>();
    private final WaitingSpan.Finder waitingSpans = new WaitingSpan.Finder();
    private final @Nullable CodeFinder finder;

    /** The last lookup, which the next piece often repeats. */
    private @Nullable Key lastKey;

    private long[] lastAmounts = {};

    /** The finder is null for a recording with no stacks. */
    StackTotals(@Nullable CodeFinder finder) {
        this.finder = finder;
    }

    @Override
    public void add(PathCursor cursor) {
        MergedGraph graph = cursor.graph();
        int behind = cursor.behind();
        int blocker = behind == Spans.NONE
                ? Spans.NONE
                : graph.spans().operationId(graph.tree().root(behind));
        WaitingSpan waiting = cursor.isShared()
                ? new WaitingSpan(cursor.isOnWaiter() ? ON_WAITER : WAITER, null)
                : waitingSpans.find(cursor);
        for (long time = cursor.start(); time < cursor.end(); ) {
            PathCode code = finder == null ? PathCode.NONE : finder.of(cursor, time);
            long end = finder == null ? cursor.end() : finder.end();
            amounts(waiting, blocker, code.stack(), code.holderStack())[
                    cursor.state().ordinal()] += end - time;
            time = end;
        }
    }

    private long[] amounts(WaitingSpan waiting, int blocker, int stack, int holderStack) {
        Link link = waiting.link();
        Wait kind = link == null ? null : link.kind();
        if (lastKey == null
                || lastKey.span() != waiting.span()
                || lastKey.kind() != kind
                || lastKey.blocker() != blocker
                || lastKey.stack() != stack
                || lastKey.holderStack() != holderStack) {
            lastKey = new Key(waiting.span(), kind, blocker, stack, holderStack);
            lastAmounts = byState.computeIfAbsent(lastKey, key -> new long[State.ALL.size()]);
        }
        return lastAmounts;
    }

    private void addAll(StackTotals other, IntFunction<WaitingSpan> waiting, int stack) {
        other.byState.forEach((key, nanos) -> {
            long[] amounts = amounts(waiting.apply(key.span()), key.blocker(), stack, key.holderStack());
            Arrays.setAll(amounts, state -> amounts[state] + nanos[state]);
        });
    }

    @Override
    public void addAll(StackTotals other) {
        addAll(other, span -> new WaitingSpan(span, null), StackTable.EMPTY);
    }

    @Override
    public void addShared(StackTotals shared, PathCursor cursor, int hop) {
        WaitingSpan waiting = waitingSpans.behind(cursor, hop);
        int owner = cursor.laneAt(hop - 1).ownerAt(cursor.start());
        addAll(
                shared,
                span -> span == ON_WAITER && WaitingSpan.isOwn(owner, cursor) ? new WaitingSpan(owner, null) : waiting,
                finder == null ? StackTable.EMPTY : finder.ofWaiter(cursor, hop).stack());
    }
}
