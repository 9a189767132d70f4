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
import org.spanwake.engine.internal.column.Cores;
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

    private static final int BATCH = 256;

    private final Map<Frame, PathStacks> children = new HashMap<>();
    private long nanos;

    private PathStacks() {}

    /** Leaves out the requests that lack a start or an end, as the summary does. */
    static PathStacks of(Analysis analysis, int[] requests, Progress progress) {
        LongConsumer done = progress.counting("Stacking paths", requests.length);
        PathStacks all = new PathStacks();
        Cores.share(requests.length, BATCH, () -> new Stacker(analysis), (stacker, from, to) -> {
                    for (int i = from; i < to; i++) {
                        if (analysis.spans().isWhole(requests[i])) {
                            stacker.add(requests[i]);
                        }
                        done.accept(1);
                    }
                })
                .forEach(stacker -> all.addAll(stacker.stacks));
        return all;
    }

    /** The stacks of one thread's requests. */
    private static final class Stacker {
        /** What the pieces of one stack have in common, apart from their state. */
        private record Key(int span, @Nullable Wait kind, int blocker) {}

        final PathStacks stacks = new PathStacks();
        private final Analysis analysis;
        private final PathWalker piece;
        private final Waiter.Finder waiters;

        Stacker(Analysis analysis) {
            this.analysis = analysis;
            piece = new PathWalker(analysis.graph());
            waiters = new Waiter.Finder(analysis.tree(), piece);
        }

        void add(int request) {
            Map<Key, long[]> byState = new HashMap<>();
            Key last = null;
            long[] amounts = {};
            for (piece.walk(request); piece.next(); ) {
                Waiter waiter = waiters.find(request);
                Link link = waiter.link();
                Wait kind = link == null ? null : link.kind();
                int blocker = piece.behind() != Spans.NONE
                        ? analysis.spans().operationId(analysis.tree().root(piece.behind()))
                        : Spans.NONE;
                if (last == null || last.span() != waiter.span() || last.kind() != kind || last.blocker() != blocker) {
                    last = new Key(waiter.span(), kind, blocker);
                    amounts = byState.computeIfAbsent(last, key -> new long[State.ALL.size()]);
                }
                amounts[piece.state().ordinal()] += piece.duration();
            }
            byState.forEach(this::add);
        }

        private void add(Key key, long[] byState) {
            Deque<Frame> frames = new ArrayDeque<>();
            for (int span = key.span();
                    span != Spans.NONE;
                    span = analysis.tree().parent(span)) {
                frames.push(new Frame(Level.SPAN, SpanExport.name(analysis.spans(), span)));
            }
            if (key.kind() != null) {
                frames.add(new Frame(Level.WAIT, "wait: " + Words.id(key.kind())));
            }
            if (key.blocker() != Spans.NONE) {
                frames.add(new Frame(Level.BLOCKER, "behind " + analysis.spans().name(key.blocker())));
            }
            for (State state : State.ALL) {
                if (byState[state.ordinal()] > 0) {
                    frames.add(new Frame(Level.STATE, Words.id(state)));
                    stacks.add(frames, byState[state.ordinal()]);
                    frames.removeLast();
                }
            }
        }
    }

    /** Spans may nest too deeply for recursion. */
    private void addAll(PathStacks other) {
        Deque<List<PathStacks>> pairs = new ArrayDeque<>(List.of(List.of(this, other)));
        while (!pairs.isEmpty()) {
            List<PathStacks> pair = pairs.pop();
            pair.get(0).nanos += pair.get(1).nanos;
            pair.get(1)
                    .children
                    .forEach((frame, child) -> pairs.push(
                            List.of(pair.get(0).children.computeIfAbsent(frame, unused -> new PathStacks()), child)));
        }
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
                        .thenComparing(child -> child.getKey().name())
                        .thenComparing(child -> child.getKey().level()))
                .toList();
    }
}
