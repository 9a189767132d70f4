package org.spanwake.engine.internal.totals;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.stacks.CodeFrame;
import org.spanwake.engine.internal.model.stacks.Stacks;
import org.spanwake.engine.internal.path.CodeFinder;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.store.Parallel;
import org.spanwake.engine.internal.text.Words;

/** Builds {@link PathStacks}. Each worker thread has one of these. */
public final class PathStacker {
    /** How much of each stack of code goes into the tree. */
    public enum Detail {
        ALL_FRAMES,
        /** The application's frames, and the library's frame that the innermost of them called. */
        APPLICATION
    }

    private static final int BATCH = 256;

    /** How many of its innermost frames stand for a stack that has none of the application. */
    private static final int LIBRARY_FRAMES = 3;

    /** Totals are gathered, up to this many, so that their deep stacks are not walked for each request. */
    private static final int MOST_PENDING = 1 << 14;

    /** What goes below the node of a span. */
    private record Pending(PathStacks span, @Nullable Wait kind, int blocker, int stack, int holderStack) {}

    private final MergedGraph graph;
    private final Stacks stacks;
    private final Detail detail;
    private final PathAggregator<StackTotals> aggregator;
    private final PathStacks root = new PathStacks();

    /** The nodes of the current request's spans. */
    private Map<Integer, PathStacks> spanNodes = new HashMap<>();

    private int request = Spans.NONE;
    private final Map<Pending, long[]> pending = new HashMap<>();
    private final Map<CodeFrame, PathStacks.Frame> codeFrames = new IdentityHashMap<>();

    private PathStacker(MergedGraph graph, Stacks stacks, Detail detail) {
        this.graph = graph;
        this.stacks = stacks;
        this.detail = detail;
        CodeFinder finder = stacks.isEmpty() ? null : new CodeFinder(stacks);
        aggregator = new PathAggregator<>(graph, () -> new StackTotals(finder));
    }

    /** Builds the tree. Like the summary, it leaves out the requests that lack a start or an end. */
    public static PathStacks stack(MergedGraph graph, Stacks stacks, Detail detail, int[] requests, Progress progress) {
        LongConsumer done = progress.counting("Stacking paths", requests.length);
        Supplier<PathStacker> newWorker = () -> new PathStacker(graph, stacks, detail);
        List<PathStacker> workers = Parallel.share(requests.length, BATCH, newWorker, (worker, from, to) -> {
            for (int i = from; i < to; i++) {
                if (graph.spans().isWhole(requests[i])) {
                    worker.aggregator.sum(requests[i]).byState.forEach(worker::add);
                }
                done.accept(1);
            }
        });
        workers.forEach(PathStacker::flush);
        PathStacks all = workers.isEmpty() ? new PathStacks() : workers.get(0).root;
        workers.stream().skip(1).forEach(worker -> all.addAll(worker.root));
        all.sumUp();
        return all;
    }

    private PathStacks nodeOf(int span) {
        if (graph.tree().root(span) != request) {
            request = graph.tree().root(span);
            spanNodes = new HashMap<>();
        }
        Deque<Integer> unknown = new ArrayDeque<>();
        int known = span;
        for (;
                known != Spans.NONE && !spanNodes.containsKey(known);
                known = graph.tree().parent(known)) {
            unknown.push(known);
        }
        PathStacks node = spanNodes.getOrDefault(known, root);
        for (int next : unknown) {
            node = node.child(
                    new PathStacks.Frame(PathStacks.Level.SPAN, graph.spans().label(next)));
            spanNodes.put(next, node);
        }
        return node;
    }

    private void add(StackTotals.Key key, long[] byState) {
        long[] sums = pending.computeIfAbsent(
                new Pending(nodeOf(key.span()), key.kind(), key.blocker(), key.stack(), key.holderStack()),
                unused -> new long[byState.length]);
        Arrays.setAll(sums, state -> sums[state] + byState[state]);
        if (pending.size() == MOST_PENDING) {
            flush();
        }
    }

    private void flush() {
        pending.forEach((key, byState) -> {
            List<PathStacks.Frame> frames = new ArrayList<>();
            addCode(key.stack, frames);
            if (key.kind != null) {
                frames.add(new PathStacks.Frame(PathStacks.Level.WAIT, "wait: " + Words.id(key.kind)));
            }
            if (key.blocker != Spans.NONE) {
                frames.add(new PathStacks.Frame(
                        PathStacks.Level.BLOCKER, "behind " + graph.spans().name(key.blocker)));
            }
            addCode(key.holderStack, frames);
            PathStacks node = key.span.below(frames);
            for (State state : State.ALL) {
                if (byState[state.ordinal()] > 0) {
                    node.child(new PathStacks.Frame(PathStacks.Level.STATE, Words.id(state)))
                            .add(byState[state.ordinal()]);
                }
            }
        });
        pending.clear();
    }

    /** Adds a stack's frames, the outermost first. */
    private void addCode(int stack, List<PathStacks.Frame> frames) {
        List<CodeFrame> code = stacks.table().frames(stack);
        int innermost = 0;
        while (innermost < code.size() && !stacks.isApplication(code.get(innermost))) {
            innermost++;
        }
        for (int i = code.size() - 1; i >= 0; i--) {
            PathStacks.Frame frame = codeFrames.computeIfAbsent(code.get(i), this::frame);
            boolean telling = innermost == code.size() ? i < LIBRARY_FRAMES : i == innermost - 1;
            if (detail == Detail.ALL_FRAMES || frame.level() == PathStacks.Level.APPLICATION || telling) {
                frames.add(frame);
            }
        }
    }

    private PathStacks.Frame frame(CodeFrame code) {
        return new PathStacks.Frame(
                stacks.isApplication(code) ? PathStacks.Level.APPLICATION : PathStacks.Level.LIBRARY,
                detail == Detail.ALL_FRAMES ? code.function() : code.name());
    }
}
