package org.spanwake.engine.internal.totals;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.store.Parallel;
import org.spanwake.engine.internal.text.Words;

/**
 * The critical-path time of some requests as a tree: the spans down to the one that waits, the kind of its wait, the
 * operation that blocks it, and the state. Each node's time includes that of the nodes below it.
 */
public final class PathStacks {
    /** What a frame stands for. */
    public enum Level {
        SPAN,
        WAIT,
        BLOCKER,
        STATE
    }

    public record Frame(Level level, String name) {}

    private static final int BATCH = 256;

    private final Map<Frame, PathStacks> children = new HashMap<>();
    private long nanos;

    private PathStacks() {}

    /** Leaves out the requests that lack a start or an end, as the summary does. */
    public static PathStacks of(MergedGraph graph, int[] requests, Progress progress) {
        record Worker(PathAggregator<StackTotals> paths, PathStacks stacks) {}
        LongConsumer done = progress.counting("Stacking paths", requests.length);
        PathStacks all = new PathStacks();
        Supplier<Worker> workers = () -> new Worker(new PathAggregator<>(graph, StackTotals::new), new PathStacks());
        Parallel.share(requests.length, BATCH, workers, (worker, from, to) -> {
                    for (int i = from; i < to; i++) {
                        if (graph.spans().isWhole(requests[i])) {
                            worker.paths
                                    .sum(requests[i])
                                    .byState
                                    .forEach((key, nanos) -> worker.stacks.add(graph, key, nanos));
                        }
                        done.accept(1);
                    }
                })
                .forEach(worker -> all.addAll(worker.stacks));
        return all;
    }

    private void add(MergedGraph graph, StackTotals.Key key, long[] byState) {
        Deque<Frame> frames = new ArrayDeque<>();
        for (int span = key.span(); span != Spans.NONE; span = graph.tree().parent(span)) {
            frames.push(new Frame(Level.SPAN, graph.spans().label(span)));
        }
        if (key.kind() != null) {
            frames.add(new Frame(Level.WAIT, "wait: " + Words.id(key.kind())));
        }
        if (key.blocker() != Spans.NONE) {
            frames.add(new Frame(Level.BLOCKER, "behind " + graph.spans().name(key.blocker())));
        }
        for (State state : State.ALL) {
            if (byState[state.ordinal()] > 0) {
                frames.add(new Frame(Level.STATE, Words.id(state)));
                add(frames, byState[state.ordinal()]);
                frames.removeLast();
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

    public long nanos() {
        return nanos;
    }

    /** Largest first. */
    public List<Map.Entry<Frame, PathStacks>> children() {
        return children.entrySet().stream()
                .sorted(Comparator.comparingLong((Map.Entry<Frame, PathStacks> child) -> -child.getValue().nanos)
                        .thenComparing(child -> child.getKey().name())
                        .thenComparing(child -> child.getKey().level()))
                .toList();
    }
}
