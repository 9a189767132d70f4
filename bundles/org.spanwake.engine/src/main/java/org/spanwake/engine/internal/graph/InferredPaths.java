package org.spanwake.engine.internal.graph;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.spans.SpanDetails;
import org.spanwake.engine.internal.model.spans.SpanDetails.Kind;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.SpanJoin;
import org.spanwake.engine.internal.model.spans.SpanTree;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * Estimates the critical path of a span that has no kernel data, from the times of its descendants.
 *
 * <p>Going back from its end, the span waited for the child that ended last, then for the last child to end before that
 * one began, and so on. The rest is its own time. A child is clipped to its parent. A child is not waited for if it
 * only follows from its parent, or consumes what its parent produces, or goes on in the background.
 */
public final class InferredPaths {
    /** Two children still count as consecutive if they overlap by at most this share of the shorter. */
    private static final double SLIGHT_OVERLAP = 0.01;

    /** They also do up to this share of the shorter, if the overlap is slight beside their parent's length. */
    private static final double SMALL_OVERLAP = 0.1;

    /** How much too early a start is, at most, that was cut to a whole millisecond. */
    private static final long CUT_NANOS = 999_999;

    /** A child that outlasts its parent by more than this share of the parent's length may be background work. */
    private static final double LONG_AFTER = 0.1;

    /** An interval of a path. It is the span's own time or, if the span has kernel data, its recorded path. */
    public record Tile(long start, long end, int span) {}

    /** A tile on the work stack. Unless it is finished, it must still be divided among its span and the children. */
    private record Task(Tile tile, boolean finished) {}

    private final Spans spans;
    private final SpanTree tree;
    private final SpanJoin join;
    private volatile @Nullable BitSet aboveRecorded;

    public InferredPaths(Spans spans, SpanTree tree, SpanJoin join) {
        this.spans = spans;
        this.tree = tree;
        this.join = join;
    }

    /**
     * Tiles that cover the part of a span between two times, in order.
     *
     * @param everySpan if false, a child with no kernel data below it is one tile, which is far quicker in a deep trace
     */
    public Iterator<Tile> of(int span, long from, long to, boolean everySpan) {
        List<Tile> tiles = new ArrayList<>();
        Deque<Task> tasks = new ArrayDeque<>();
        tasks.push(new Task(new Tile(spans.start(span), spans.end(span), span), false));
        while (!tasks.isEmpty()) {
            Task task = tasks.pop();
            Tile tile = task.tile();
            if (Math.max(from, tile.start()) >= Math.min(to, tile.end())) {
                continue;
            }
            boolean whole =
                    !everySpan && tile.span() != span && !aboveRecorded().get(tile.span());
            if (task.finished() || whole || spans.thread(tile.span()) != Spans.NONE) {
                tiles.add(new Tile(Math.max(from, tile.start()), Math.min(to, tile.end()), tile.span()));
            } else {
                divide(tile, skew(span), tasks);
            }
        }
        return tiles.iterator();
    }

    /** The spans that have a descendant with kernel data. */
    private BitSet aboveRecorded() {
        BitSet above = aboveRecorded;
        if (above == null) {
            above = new BitSet();
            for (int span = 0; span < spans.size(); span++) {
                int at = spans.thread(span) == Spans.NONE ? Spans.NONE : tree.parent(span);
                for (; at != Spans.NONE && !above.get(at); at = tree.parent(at)) {
                    above.set(at);
                }
            }
            aboveRecorded = above;
        }
        return above;
    }

    /** Splits a tile into its span's own time and its children's, and pushes the parts from last to first. */
    private void divide(Tile tile, long rootSkew, Deque<Task> tasks) {
        long cursor = tile.end();
        Tile following = null;
        for (Tile child : awaitedChildren(tile, rootSkew)) {
            if (child.start() < cursor && (following == null || precedes(child, following, tile.span()))) {
                long end = Math.min(cursor, child.end());
                tasks.push(new Task(new Tile(end, cursor, tile.span()), true));
                tasks.push(new Task(new Tile(child.start(), end, child.span()), false));
                cursor = child.start();
                following = child;
            }
        }
        tasks.push(new Task(new Tile(tile.start(), cursor, tile.span()), true));
    }

    /** The children that a tile's span may have waited for, clipped to the tile, from the last to end. */
    private List<Tile> awaitedChildren(Tile tile, long rootSkew) {
        int parent = tile.span();
        long latestEnd =
                spans.end(parent) + skew(parent) + Math.max(CUT_NANOS, (long) (LONG_AFTER * spans.duration(parent)));
        List<Tile> inTime = new ArrayList<>();
        List<Tile> late = new ArrayList<>();
        for (int child : awaitedBelow(parent)) {
            long shift = skew(child) - rootSkew;
            long start = Math.max(tile.start(), spans.start(child) + shift);
            long end = Math.min(tile.end(), spans.end(child) + shift);
            if (start < end) {
                (spans.end(child) + skew(child) > latestEnd ? late : inTime).add(new Tile(start, end, child));
            }
        }
        // A late child is a call that timed out, or else background work. It must not hide one that ended in time.
        inTime.stream()
                .max(Comparator.comparingLong(Tile::end))
                .ifPresent(last -> late.removeIf(child -> !precedes(last, child, parent)));
        inTime.addAll(late);
        inTime.sort(Comparator.comparingLong(Tile::end).reversed());
        return inTime;
    }

    /** A span's awaited children. One from a file that lacks a time stands aside for its own children. */
    private List<Integer> awaitedBelow(int parent) {
        List<Integer> whole = new ArrayList<>();
        Deque<Integer> parents = new ArrayDeque<>(List.of(parent));
        while (!parents.isEmpty()) {
            tree.children(parents.remove()).filter(this::isAwaited).forEach(child -> {
                if (spans.isWhole(child)) {
                    whole.add(child);
                } else if (spans.has(child, SpanFlag.INFERRED)) {
                    parents.add(child);
                }
            });
        }
        return whole;
    }

    /** Whether one child had ended when another began, as far as their times can tell. */
    private boolean precedes(Tile first, Tile second, int parent) {
        long overlap = first.end() - second.start();
        long shorter = Math.min(first.end() - first.start(), second.end() - second.start());
        return overlap <= SLIGHT_OVERLAP * shorter
                || overlap <= Math.min(SMALL_OVERLAP * shorter, SLIGHT_OVERLAP * spans.duration(parent))
                || (overlap <= CUT_NANOS && join.startsInWholeMillis.get(second.span()));
    }

    private long skew(int span) {
        return join.skew(span);
    }

    private boolean isAwaited(int child) {
        SpanDetails details = details(child);
        return !details.follows()
                && !(details.kind() == Kind.CONSUMER
                        && details(tree.parent(child)).kind() == Kind.PRODUCER);
    }

    private SpanDetails details(int span) {
        return requireNonNullElse(join.inFile(span), SpanDetails.NONE);
    }
}
