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

/** The nodes of a stretch of a lane, as they are found: from the last to the first. */
final class BackwardLaneWriter {
    final Lane out;

    /** Nothing before this is explained. */
    long floor;

    private final MergedGraph graph;
    private final Deque<Runnable> nodes = new ArrayDeque<>();
    private long explainedFrom;

    BackwardLaneWriter(MergedGraph graph, Lane out, long floor, long end) {
        this.graph = graph;
        this.out = out;
        this.floor = floor;
        this.explainedFrom = end;
    }

    /** Whether all is explained from a time on. */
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
        add(from, start -> out.addLink(start, target, graph.number(link)));
    }

    /** The link is chosen when all nodes are known. */
    void link(long from, Lane target, IntSupplier link) {
        add(from, start -> out.addLink(start, target, link.getAsInt()));
    }

    void timer(long from) {
        add(from, start -> out.add(start, State.TIMER, 0, 0));
    }

    void network(long from, Link peer, boolean senderTraced) {
        add(from, start -> out.add(start, State.NETWORK, senderTraced ? 1 : 0, graph.number(peer)));
    }

    void unknown(long from, UnknownReason reason) {
        add(from, start -> out.addUnknown(start, reason));
    }

    private void add(long from, LongConsumer node) {
        if (!reaches(from)) {
            long start = Math.max(floor, from);
            nodes.push(() -> node.accept(start));
            explainedFrom = start;
        }
    }

    /** Adds the nodes to the lane. */
    void write() {
        unknown(floor, UnknownReason.BETWEEN_THREADS);
        nodes.forEach(Runnable::run);
    }
}
