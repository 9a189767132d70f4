package org.spanwake.engine.internal.graph;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.spanwake.engine.internal.model.spans.SpanDetails;
import org.spanwake.engine.internal.model.spans.SpanDetails.Kind;
import org.spanwake.engine.internal.model.spans.SpanJoin;
import org.spanwake.engine.internal.model.spans.SpanTree;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * Estimates the critical path of a span that has no kernel data, from the times of its descendants.
 *
 * <p>Going back from its end, the span waited for the child that ended last, then for the last child to end before that
 * one began, and so on. The rest is its own time. A child is clipped to its parent. A child that only follows from its
 * parent, or consumes its message, is not waited for.
 */
public final class InferredPaths {
    /** Two children still count as consecutive if they overlap by at most the shorter's length divided by this. */
    private static final int OVERLAP_DIVISOR = 100;

    /** An interval of a path. It is the span's own time or, if the span has kernel data, its recorded path. */
    public record Tile(long start, long end, int span) {}

    /** A tile on the work stack. Unless it is finished, it must still be divided among its span and the children. */
    private record Task(Tile tile, boolean finished) {}

    private final Spans spans;
    private final SpanTree tree;
    private final SpanJoin join;

    public InferredPaths(Spans spans, SpanTree tree, SpanJoin join) {
        this.spans = spans;
        this.tree = tree;
        this.join = join;
    }

    /** Tiles that cover the part of a span between two times, in order. */
    public Iterator<Tile> of(int span, long from, long to) {
        List<Tile> tiles = new ArrayList<>();
        Deque<Task> tasks = new ArrayDeque<>();
        tasks.push(new Task(new Tile(spans.start(span), spans.end(span), span), false));
        while (!tasks.isEmpty()) {
            Task task = tasks.pop();
            Tile tile = task.tile();
            if (Math.max(from, tile.start()) >= Math.min(to, tile.end())) {
                continue;
            }
            if (task.finished() || spans.thread(tile.span()) != Spans.NONE) {
                tiles.add(new Tile(Math.max(from, tile.start()), Math.min(to, tile.end()), tile.span()));
            } else {
                divide(tile, skew(span), tasks);
            }
        }
        return tiles.iterator();
    }

    /** Splits a tile into its span's own time and its children's, and pushes the parts from last to first. */
    private void divide(Tile tile, long rootSkew, Deque<Task> tasks) {
        List<Tile> children = new ArrayList<>();
        tree.children(tile.span()).filter(this::isAwaited).forEach(child -> {
            long shift = skew(child) - rootSkew;
            long start = Math.max(tile.start(), spans.start(child) + shift);
            long end = Math.min(tile.end(), spans.end(child) + shift);
            if (start < end) {
                children.add(new Tile(start, end, child));
            }
        });
        children.sort(Comparator.comparingLong(Tile::end).reversed());
        long cursor = tile.end();
        long followingLength = 0;
        for (Tile child : children) {
            long length = child.end() - child.start();
            if (child.start() < cursor && child.end() - cursor <= Math.min(length, followingLength) / OVERLAP_DIVISOR) {
                long end = Math.min(cursor, child.end());
                tasks.push(new Task(new Tile(end, cursor, tile.span()), true));
                tasks.push(new Task(new Tile(child.start(), end, child.span()), false));
                cursor = child.start();
                followingLength = length;
            }
        }
        tasks.push(new Task(new Tile(tile.start(), cursor, tile.span()), true));
    }

    private long skew(int span) {
        return join.skews.getOrDefault(span, 0L);
    }

    private boolean isAwaited(int child) {
        SpanDetails details = join.details.getOrDefault(child, SpanDetails.NONE);
        return spans.isWhole(child) && !details.follows() && details.kind() != Kind.CONSUMER;
    }
}
