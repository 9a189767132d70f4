package org.spanwake.engine.internal.sync;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.column.Sorted;
import org.spanwake.engine.internal.recording.Counter;
import org.spanwake.engine.internal.recording.Counters;

/** Spans by parent and by time. A span whose parent is not in the recording is the root of a request. */
public final class SpanTree {
    private final int[] parents;
    private final int[] roots;
    private final int[] inOrder;
    private final int[] firstChildren;
    private final int[] nextSiblings;

    public SpanTree(Spans spans, Counters counters) {
        parents = IntStream.range(0, spans.size()).map(spans::findParent).toArray();
        roots = none(parents.length);
        int[] visitedFrom = none(parents.length);
        for (int span = 0; span < parents.length; span++) {
            int top = span;
            while (roots[top] == Spans.NONE && parents[top] != Spans.NONE) {
                if (visitedFrom[top] == span) {
                    counters.raise(Counter.CYCLIC_PARENTS);
                    parents[top] = Spans.NONE;
                } else {
                    visitedFrom[top] = span;
                    top = parents[top];
                }
            }
            int root = roots[top] == Spans.NONE ? top : roots[top];
            for (int at = span; at != Spans.NONE && roots[at] == Spans.NONE; at = parents[at]) {
                roots[at] = root;
            }
        }
        inOrder = Sorted.by(IntStream.range(0, parents.length).toArray(), spans::start);
        firstChildren = none(parents.length);
        nextSiblings = none(parents.length);
        for (int i = inOrder.length - 1; i >= 0; i--) {
            int span = inOrder[i];
            if (parents[span] != Spans.NONE) {
                nextSiblings[span] = firstChildren[parents[span]];
                firstChildren[parents[span]] = span;
            }
        }
    }

    private static int[] none(int length) {
        int[] filled = new int[length];
        Arrays.fill(filled, Spans.NONE);
        return filled;
    }

    public int parent(int span) {
        return parents[span];
    }

    /** The root of the span's request. */
    public int root(int span) {
        return roots[span];
    }

    public boolean isBelow(int span, int ancestor) {
        int at = parents[span];
        while (at != Spans.NONE && at != ancestor) {
            at = parents[at];
        }
        return at != Spans.NONE;
    }

    /** All spans, by their start. */
    public IntStream inOrder() {
        return IntStream.of(inOrder);
    }

    /** The roots of all requests, by their start. */
    public IntStream requests() {
        return inOrder().filter(span -> parents[span] == Spans.NONE);
    }

    public IntStream children(int span) {
        return IntStream.iterate(firstChildren[span], child -> child != Spans.NONE, child -> nextSiblings[child]);
    }
}
