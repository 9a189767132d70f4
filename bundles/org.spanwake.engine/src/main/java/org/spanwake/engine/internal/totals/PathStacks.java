package org.spanwake.engine.internal.totals;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The critical-path time of some requests as a tree, for flame graphs. Its levels are the spans down to the one that
 * waits, the request's code, the kind of its wait, the operation that blocks it, that one's code, and the state. A
 * node's time includes its children's.
 */
public final class PathStacks {
    /** What a frame stands for. */
    public enum Level {
        SPAN,
        APPLICATION,
        LIBRARY,
        WAIT,
        BLOCKER,
        STATE
    }

    public record Frame(Level level, String name) {}

    /** Most nodes of a deep stack have one child, which takes far less room in an immutable map. */
    private Map<Frame, PathStacks> children = Map.of();

    private long nanos;

    PathStacks() {}

    /** Merges another tree into this one. Spans may nest too deeply for recursion. */
    void addAll(PathStacks other) {
        record Merge(PathStacks from, PathStacks into) {}
        Deque<Merge> pending = new ArrayDeque<>(List.of(new Merge(other, this)));
        while (!pending.isEmpty()) {
            Merge merge = pending.pop();
            merge.into.nanos += merge.from.nanos;
            merge.from.children.forEach((frame, child) -> pending.push(new Merge(child, merge.into.child(frame))));
        }
    }

    PathStacks child(Frame frame) {
        PathStacks child = children.get(frame);
        if (child == null) {
            child = new PathStacks();
            if (children.isEmpty()) {
                children = Map.of(frame, child);
            } else {
                children = children.size() == 1 ? new HashMap<>(children) : children;
                children.put(frame, child);
            }
        }
        return child;
    }

    /** The node that some frames below this one lead to. */
    PathStacks below(Iterable<Frame> frames) {
        PathStacks node = this;
        for (Frame frame : frames) {
            node = node.child(frame);
        }
        return node;
    }

    /** Adds time to a node that has no children. */
    void add(long amount) {
        nanos += amount;
    }

    /** Adds each node's time to those above it. Call it once, when all time has been added. */
    void sumUp() {
        List<PathStacks> topDown = new ArrayList<>(List.of(this));
        for (int i = 0; i < topDown.size(); i++) {
            topDown.addAll(topDown.get(i).children.values());
        }
        for (int i = topDown.size() - 1; i >= 0; i--) {
            PathStacks node = topDown.get(i);
            node.children.values().forEach(child -> node.nanos += child.nanos);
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
