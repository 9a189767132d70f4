package org.spanwake.engine.internal.model.spans;

import com.carrotsearch.hppc.IntStack;
import com.carrotsearch.hppc.sorting.IndirectSort;
import java.util.BitSet;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.NamedColumns;
import org.spanwake.engine.internal.store.Row;

/**
 * Links spans to their parents and children, and orders them by their start. A span whose parent is not in the
 * recording is the root of a request.
 */
public final class SpanTree extends NamedColumns {
    /** From this many ancestors on, numbering all spans once is quicker than going up from each. */
    private static final int DEEP = 64;

    private final IntColumn parents = ints("parent");
    private final IntColumn roots = ints("root");
    private final IntColumn requests = ints("request");

    /** All spans by their start. Empty if they are numbered in that order, as on one host with no cut spans. */
    private final IntColumn inOrder = ints("in_order");

    private volatile @Nullable Children children;

    private volatile @Nullable Subtrees subtrees;

    private record Children(IntColumn first, IntColumn nextSibling) {}

    /** Numbers each span before those below it, which then have the numbers up to its end. */
    private record Subtrees(IntColumn first, IntColumn end) {
        boolean isBelow(int span, int ancestor) {
            return first.get(span) > first.get(ancestor) && first.get(span) < end.get(ancestor);
        }
    }

    public SpanTree(Row stored) {
        super(stored);
    }

    public SpanTree(Spans spans, Counters counters) {
        super(null);
        boolean parentsComeFirst = linkParents(spans);
        for (int span = 0; !parentsComeFirst && span < spans.size(); span++) {
            findRoot(span, counters);
        }
        spans.dropIndex();
        // Spans are nearly in order and may be very many. A merge sort is fast then, and takes the least memory.
        if (!startsAscend(spans)) {
            int[] sorted =
                    IndirectSort.mergesort(0, spans.size(), (a, b) -> Long.compare(spans.start(a), spans.start(b)));
            IntStream.of(sorted).forEach(inOrder::add);
        }
        listRequests();
    }

    /** Finds each span's parent, and its root too if the parent comes before it. Returns whether every parent does. */
    private boolean linkParents(Spans spans) {
        boolean parentsComeFirst = true;
        for (int span = 0; span < spans.size(); span++) {
            int parent = spans.findParent(span);
            parents.add(parent);
            roots.add(parent == Spans.NONE ? span : parent < span ? roots.get(parent) : Spans.NONE);
            parentsComeFirst &= parent < span;
        }
        return parentsComeFirst;
    }

    private static boolean startsAscend(Spans spans) {
        for (int span = 1; span < spans.size(); span++) {
            if (spans.start(span - 1) > spans.start(span)) {
                return false;
            }
        }
        return true;
    }

    private void listRequests() {
        for (int rank = 0; rank < parents.size(); rank++) {
            if (parents.get(spanAt(rank)) == Spans.NONE) {
                requests.add(spanAt(rank));
            }
        }
    }

    /** Sets the root of a span and of its ancestors. A cycle of parents is cut, which makes one of them a root. */
    private void findRoot(int span, Counters counters) {
        int visited = Spans.NONE - 1;
        int top = span;
        while (roots.get(top) < 0 && parents.get(top) != Spans.NONE) {
            if (roots.get(top) == visited) {
                counters.raise(Counter.CYCLIC_PARENTS);
                int rest = parents.get(top);
                parents.set(top, Spans.NONE);
                for (; rest != top; rest = parents.get(rest)) {
                    roots.set(rest, top);
                }
            } else {
                roots.set(top, visited);
                top = parents.get(top);
            }
        }
        int root = roots.get(top) < 0 ? top : roots.get(top);
        for (int at = span; at != Spans.NONE && roots.get(at) < 0; at = parents.get(at)) {
            roots.set(at, root);
        }
    }

    private int spanAt(int rank) {
        return inOrder.size() == 0 ? rank : inOrder.get(rank);
    }

    public int parent(int span) {
        return parents.get(span);
    }

    /** The root of the span's request. */
    public int root(int span) {
        return roots.get(span);
    }

    public boolean isBelow(int span, int ancestor) {
        int at = parent(span);
        for (int steps = 0; at != Spans.NONE && at != ancestor; steps++) {
            if (steps == DEEP) {
                Subtrees known = subtrees;
                return ancestor != Spans.NONE && (known != null ? known : numberSubtrees()).isBelow(span, ancestor);
            }
            at = parent(at);
        }
        return at != Spans.NONE;
    }

    private Subtrees numberSubtrees() {
        Subtrees numbers =
                new Subtrees(IntColumn.filled(parents.size(), Spans.NONE), IntColumn.filled(parents.size(), 0));
        IntStack pending = IntStack.from(requests.toArray());
        for (int next = 0; !pending.isEmpty(); ) {
            int span = pending.peek();
            if (numbers.first().get(span) == Spans.NONE) {
                numbers.first().set(span, next++);
                children(span).forEach(pending::push);
            } else {
                numbers.end().set(pending.pop(), next);
            }
        }
        subtrees = numbers;
        return numbers;
    }

    /** All spans, by their start. */
    public IntStream inOrder() {
        return inOrder.size() == 0 ? IntStream.range(0, parents.size()) : inOrder.stream();
    }

    /** Some spans, by their start. */
    public int[] inOrder(BitSet some) {
        return (inOrder.size() == 0 ? some.stream() : inOrder.stream().filter(some::get)).toArray();
    }

    /** The roots of all requests, by their start. */
    public IntStream requests() {
        return requests.stream();
    }

    /** The wanted spans whose parents are not wanted, by their start. Of whole requests, these are the roots. */
    public IntStream tops(IntPredicate wanted) {
        return inOrder()
                .filter(span -> wanted.test(span) && (parent(span) == Spans.NONE || !wanted.test(parent(span))));
    }

    /** The same roots as {@link #requests()}, for access by position. */
    public IntColumn requestColumn() {
        return requests;
    }

    public IntStream children(int span) {
        Children known = children;
        Children links = known != null ? known : linkChildren();
        return IntStream.iterate(links.first().get(span), child -> child != Spans.NONE, links.nextSibling()::get);
    }

    private Children linkChildren() {
        int size = parents.size();
        Children links = new Children(IntColumn.filled(size, Spans.NONE), IntColumn.filled(size, Spans.NONE));
        for (int rank = size - 1; rank >= 0; rank--) {
            int span = spanAt(rank);
            if (parent(span) != Spans.NONE) {
                links.nextSibling().set(span, links.first().get(parent(span)));
                links.first().set(parent(span), span);
            }
        }
        children = links;
        return links;
    }
}
