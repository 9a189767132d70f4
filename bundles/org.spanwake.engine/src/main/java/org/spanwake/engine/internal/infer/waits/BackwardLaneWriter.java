package org.spanwake.engine.internal.infer.waits;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntSupplier;
import java.util.function.LongConsumer;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.UnknownReason;

/**
 * Collects the nodes for an interval of a lane from last to first, the order in which the walks find them.
 *
 * <p>Each node covers the time from its {@code from} to the start of the node added before. If that is empty, the node
 * is dropped.
 */
final class BackwardLaneWriter {
    final Lane output;

    /** The earliest time to be explained. Nodes are clipped to it. */
    long floor;

    private final MergedGraph graph;
    private final Deque<Runnable> nodes = new ArrayDeque<>();
    private long explainedFrom;

    BackwardLaneWriter(MergedGraph graph, Lane output, long floor, long end) {
        this.graph = graph;
        this.output = output;
        this.floor = floor;
        this.explainedFrom = end;
    }

    /** Whether the nodes so far reach back to a time, or to the floor. */
    boolean reaches(long time) {
        return explainedFrom <= Math.max(floor, time);
    }

    /** Runs a step that must not explain anything before a time. */
    void within(long bound, Runnable step) {
        long before = floor;
        floor = Math.max(floor, bound);
        step.run();
        floor = before;
    }

    void link(long from, Lane target, Link link) {
        add(from, start -> output.addLink(start, target, graph.number(link)));
    }

    /** Adds a link whose number is chosen only in {@link #write}, when the whole walk is known. */
    void link(long from, Lane target, IntSupplier link) {
        add(from, start -> output.addLink(start, target, link.getAsInt()));
    }

    void timer(long from) {
        add(from, start -> output.add(start, State.TIMER, 0, 0));
    }

    void network(long from, Link peer, boolean senderTraced) {
        add(from, start -> output.add(start, State.NETWORK, senderTraced ? 1 : 0, graph.number(peer)));
    }

    void unknown(long from, UnknownReason reason) {
        add(from, start -> output.addUnknown(start, reason));
    }

    private void add(long from, LongConsumer node) {
        if (!reaches(from)) {
            long start = Math.max(floor, from);
            nodes.push(() -> node.accept(start));
            explainedFrom = start;
        }
    }

    /** Appends the nodes to the lane. Time that is still unexplained becomes unknown. */
    void write() {
        unknown(floor, UnknownReason.BETWEEN_THREADS);
        nodes.forEach(Runnable::run);
    }
}
