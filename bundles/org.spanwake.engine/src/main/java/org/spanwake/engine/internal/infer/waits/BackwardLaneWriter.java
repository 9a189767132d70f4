package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntSupplier;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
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
    private int standIn;
    private @Nullable Link standInLink;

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

    /** Gives the time that the walk cannot explain to the route of a span, as far as that span lasts. */
    void fallBackOn(int span, Link link) {
        standIn = span;
        standInLink = link;
    }

    /** Links to a thread that works for many, and of which it cannot be told what it did for this request. */
    void linkToShared(long from, Lane target, Link link) {
        addVague(from, start -> output.addLink(start, target, graph.number(link)));
    }

    void timer(long from) {
        add(from, start -> output.add(start, State.TIMER, 0, 0));
    }

    void network(long from, Link peer, boolean senderTraced) {
        add(from, start -> output.add(start, State.NETWORK, senderTraced ? 1 : 0, graph.number(peer)));
    }

    void unknown(long from, UnknownReason reason) {
        if (reason == UnknownReason.SHARED_THREAD
                || reason == UnknownReason.SEVERAL_CALLS
                || reason == UnknownReason.BETWEEN_THREADS) {
            addVague(from, start -> output.addUnknown(start, reason));
        } else {
            add(from, start -> output.addUnknown(start, reason));
        }
    }

    private void addVague(long from, LongConsumer node) {
        if (standInLink != null) {
            add(Math.max(from, graph.spans().end(standIn)), node);
            link(Math.max(from, graph.spans().start(standIn)), requireNonNull(graph.routeOf(standIn)), standInLink);
        }
        add(from, node);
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
