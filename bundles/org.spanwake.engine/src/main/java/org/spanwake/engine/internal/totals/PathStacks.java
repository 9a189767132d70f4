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
 * The critical-path time of some requests as a tree, for flame graphs. Its levels are the spans down to the one that
 * waits, the kind of its wait, the operation that blocks it, and the state. A node's time includes its children's.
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

    /** Builds the tree. Like the summary, it leaves out the requests that lack a start or an end. */
    public static PathStacks of(MergedGraph graph, int[] requests, Progress progress) {
        record Worker(PathAggregator<StackTotals> aggregator, PathStacks stacks) {}
        LongConsumer done = progress.counting("Stacking paths", requests.length);
        Supplier<Worker> newWorker = () -> new Worker(new PathAggregator<>(graph, StackTotals::new), new PathStacks());
        List<Worker> workers = Parallel.share(requests.length, BATCH, newWorker, (worker, from, to) -> {
            for (int i = from; i < to; i++) {
                if (graph.spans().isWhole(requests[i])) {
                    StackTotals totals = worker.aggregator.sum(requests[i]);
                    totals.byState.forEach((key, nanos) -> worker.stacks.add(graph, key, nanos));
                }
                done.accept(1);
            }
        });
        PathStacks all = new PathStacks();
        workers.forEach(worker -> all.addAll(worker.stacks));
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

    /** Merges another tree into this one. Spans may nest too deeply for recursion. */
    private void addAll(PathStacks other) {
        record Merge(PathStacks from, PathStacks into) {}
        Deque<Merge> pending = new ArrayDeque<>(List.of(new Merge(other, this)));
        while (!pending.isEmpty()) {
            Merge merge = pending.pop();
            merge.into.nanos += merge.from.nanos;
            merge.from.children.forEach((frame, child) -> pending.push(new Merge(child, merge.into.child(frame))));
        }
    }

    private PathStacks child(Frame frame) {
        return children.computeIfAbsent(frame, unused -> new PathStacks());
    }

    private void add(Deque<Frame> frames, long amount) {
        PathStacks node = this;
        nanos += amount;
        for (Frame frame : frames) {
            node = node.child(frame);
            node.nanos += amount;
        }
    }

    public long nanos() {
        return nanos;
    }

    /** The nodes below this one, largest first. */
    public List<Map.Entry<Frame, PathStacks>> children() {
        return children.entrySet().stream()
                .sorted(Comparator.comparingLong((Map.Entry<Frame, PathStacks> child) -> -child.getValue().nanos)
                        .thenComparing(child -> child.getKey().name())
                        .thenComparing(child -> child.getKey().level()))
                .toList();
    }
}
