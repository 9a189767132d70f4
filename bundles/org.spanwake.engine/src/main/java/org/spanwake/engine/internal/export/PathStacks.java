package org.spanwake.engine.internal.export;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.text.Words;

/**
 * The critical-path time of some requests as a tree: the spans down to the one that waits, the kind of its wait, the
 * operation that blocks it, and the state. Each node's time includes that of the nodes below it.
 */
final class PathStacks {
    /** What a frame stands for. */
    enum Level {
        SPAN,
        WAIT,
        BLOCKER,
        STATE
    }

    record Frame(Level level, String name) {}

    /** What the pieces of one stack have in common. */
    private record Key(int span, @Nullable Wait kind, int blocker, State state) {}

    private final Map<Frame, PathStacks> children = new HashMap<>();
    private long nanos;

    private PathStacks() {}

    /** Leaves out the requests that lack a start or an end, as the summary does. */
    static PathStacks of(Analysis analysis, int[] requests, Progress progress) {
        Spans spans = analysis.spans();
        PathStacks all = new PathStacks();
        PathWalker piece = new PathWalker(analysis.graph());
        Waiter.Finder waiters = new Waiter.Finder(analysis.tree(), piece);
        LongConsumer done = progress.counting("Stacking paths", requests.length);
        Map<Key, Long> amounts = new HashMap<>();
        for (int request : requests) {
            for (piece.walk(request); spans.isWhole(request) && piece.next(); ) {
                Waiter waiter = waiters.find(request);
                Link link = waiter.link();
                int blocker = piece.isBlockedByRequest()
                        ? spans.operationId(analysis.tree().root(piece.owner()))
                        : Spans.NONE;
                amounts.merge(
                        new Key(waiter.span(), link == null ? null : link.kind(), blocker, piece.state()),
                        piece.duration(),
                        Long::sum);
            }
            amounts.forEach((key, amount) -> all.add(frames(analysis, key), amount));
            amounts.clear();
            done.accept(1);
        }
        return all;
    }

    private static Deque<Frame> frames(Analysis analysis, Key key) {
        Deque<Frame> frames = new ArrayDeque<>();
        for (int span = key.span(); span != Spans.NONE; span = analysis.tree().parent(span)) {
            frames.push(new Frame(Level.SPAN, SpanExport.name(analysis.spans(), span)));
        }
        if (key.kind() != null) {
            frames.add(new Frame(Level.WAIT, "wait: " + Words.id(key.kind())));
        }
        if (key.blocker() != Spans.NONE) {
            frames.add(new Frame(Level.BLOCKER, "behind " + analysis.spans().name(key.blocker())));
        }
        frames.add(new Frame(Level.STATE, Words.id(key.state())));
        return frames;
    }

    private void add(Deque<Frame> frames, long amount) {
        PathStacks node = this;
        nanos += amount;
        for (Frame frame : frames) {
            node = node.children.computeIfAbsent(frame, unused -> new PathStacks());
            node.nanos += amount;
        }
    }

    long nanos() {
        return nanos;
    }

    /** Largest first. */
    List<Map.Entry<Frame, PathStacks>> children() {
        return children.entrySet().stream()
                .sorted(Comparator.comparingLong((Map.Entry<Frame, PathStacks> child) -> -child.getValue().nanos)
                        .thenComparing(child -> child.getKey().name()))
                .toList();
    }
}
