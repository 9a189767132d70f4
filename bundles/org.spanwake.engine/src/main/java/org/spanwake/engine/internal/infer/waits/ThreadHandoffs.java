package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.carrotsearch.hppc.IntArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Timeline;

/** Starts a {@link HandoffWalk} for a sleep that waited for other threads, and for each span that changes threads. */
final class ThreadHandoffs {
    private static final int BATCH = 1024;

    final HostContext context;
    final HostThreads threads;
    final ExchangeIndex exchangeIndex;
    final ConnectionPoolResolver pools;
    /** The link to a thread that works for the sleeper's request. */
    final int childLink;

    private final MergedGraph graph;
    private final Host host;

    ThreadHandoffs(HostContext context, ConnectionPoolResolver pools) {
        this.context = context;
        this.pools = pools;
        threads = context.threads();
        exchangeIndex = context.exchangeIndex();
        graph = threads.graph;
        host = threads.host;
        childLink = graph.number(new Link(Wait.CHILD, ""));
    }

    /** Adds the nodes of a sleep that ended when other threads had done some of the sleeper's request. */
    void addWait(Sleep sleep, Lane waker) {
        BackwardLaneWriter writer = new BackwardLaneWriter(graph, sleep.lane(), sleep.start(), sleep.end());
        fallBackOnServer(writer, sleep);
        IntPredicate ours = owner -> graph.spans().sameTrace(owner, sleep.owner());
        new HandoffWalk(this, writer, sleep.owner(), ours, childLink, sleep.resource()).from(waker, sleep.released());
    }

    /**
     * Packets cannot always be told apart where many calls share a connection. But a span whose only child is in
     * another service is a call, and waits for that child. The child may end just after its answer has arrived.
     */
    private void fallBackOnServer(BackwardLaneWriter writer, Sleep sleep) {
        Spans spans = graph.spans();
        int[] children =
                sleep.isOwned() ? graph.tree().children(sleep.owner()).limit(2).toArray() : new int[0];
        Lane server = children.length == 1 ? graph.laneOf(children[0]) : null;
        if (server == null || server == sleep.lane()) {
            return;
        }
        int child = children[0];
        boolean sameProcess = NetworkTraffic.sameProcess(server, sleep.lane());
        if ((!sameProcess || !spans.service(child).equals(spans.service(sleep.owner())))
                && spans.isWhole(child)
                && spans.end(child) - spans.end(sleep.owner()) < Thresholds.MAX_OVERRUN * spans.duration(child)) {
            Resource dependency = sameProcess ? Resource.NONE : Resource.ofDependency(server);
            writer.fallBackOn(child, new Link(Wait.REPLY, "", false, dependency, spans.operation(sleep.owner())));
        }
    }

    /** Whether a call of a span's request was answered between two times. Other threads' blocking calls are ignored. */
    boolean hasOwnCall(Lane sleeper, int span, long from, long to) {
        return span != Spans.NONE && relayedCall(sleeper, sleeper, span, owner -> true, from, to) >= 0;
    }

    /** The last such call that a thread's process made for one of {@code ours}, or -1. */
    int relayedCall(Lane waiter, Lane thread, int span, IntPredicate ours, long from, long to) {
        return exchangeIndex.lastAnswered(
                span, call -> ours.test(exchangeIndex.spanOf(call)) && !blocksOther(call, waiter), thread, from, to);
    }

    /** Whether a thread other than {@code waiter} made a call, and kept its span current until the answer. */
    private boolean blocksOther(int exchange, Lane waiter) {
        Lane caller = requireNonNullElse(exchangeIndex.caller(exchange), waiter);
        int entry = caller.owners().entryAt(exchangeIndex.exchanges.sent(exchange));
        return caller != waiter
                && caller.owners().first(entry) != Spans.NONE
                && caller.owners().end(entry) > exchangeIndex.exchanges.answered(exchange);
    }

    /** Adds an empty route for each span that did not stay on one thread, and tasks that fill the routes. */
    void addRoutes(List<Runnable> fillTasks) {
        Spans spans = graph.spans();
        IntArrayList moving = new IntArrayList();
        for (int span = 0; host.owners().anyAttaches() && span < spans.size(); span++) {
            Lane startThread = spans.host(span) == host.index() ? graph.laneOf(span) : null;
            if (startThread != null && host.owners().follows(spans, span) && !staysOn(startThread, span)) {
                graph.addRoute(span, startThread);
                moving.add(span);
            }
        }
        for (int from = 0; from < moving.size(); from += BATCH) {
            IntStream batch = Arrays.stream(moving.buffer, from, Math.min(moving.size(), from + BATCH));
            LongColumn nodes = new LongColumn();
            fillTasks.add(() -> batch.forEach(span -> fillRoute(span, nodes)));
        }
    }

    /**
     * Whether a span stayed on the thread that started it. It need not be current at its edges: a span is often started
     * a little before it is made current and ended a little after, or is never made current.
     */
    private boolean staysOn(Lane startThread, int span) {
        Spans spans = graph.spans();
        if (host.owners().endThread(spans, span) != spans.thread(span) || !spans.isWhole(span)) {
            return false;
        }
        Timeline owners = startThread.owners();
        int first = owners.entryAt(spans.start(span));
        int last = owners.entryAt(spans.end(span) - 1);
        for (int entry = first; entry <= last; entry++) {
            int owner = owners.first(entry);
            boolean atEdge = entry == first || entry == last;
            if (owner == Spans.NONE ? !atEdge : !spans.sameTrace(owner, span) && first != last && entry != first) {
                return false;
            }
        }
        // After it left the span, the thread must not have gone back to waiting for work before the span's end.
        return first == last
                || owners.first(last) != Spans.NONE
                || threads.lastIdleSleep(startThread, owners.start(last), spans.end(span)) < 0;
    }

    private void fillRoute(int span, LongColumn nodes) {
        Lane route = requireNonNull(graph.routeOf(span));
        route.beginIn(nodes);
        Spans spans = graph.spans();
        IntPredicate ours = owner -> owner == span || graph.tree().isBelow(owner, span);
        long end = spans.end(span);
        BackwardLaneWriter writer = new BackwardLaneWriter(graph, route, spans.start(span), end);
        HandoffWalk walk = new HandoffWalk(this, writer, span, ours, Lane.NO_WAIT, "");
        if (!spans.has(span, SpanFlag.NO_END)) {
            walk.from(graph.lane(host, host.owners().endThread(spans, span)), end);
            return;
        }
        AttachIntervals intervals = context.attachIntervals();
        int last = walk.firstOurs(intervals.endedBy(span, Long.MAX_VALUE), spans.start(span));
        long known = last < 0 ? spans.start(span) : Math.min(end, intervals.to(last));
        writer.unknown(known, UnknownReason.BETWEEN_THREADS);
        walk.from(last < 0 ? requireNonNull(graph.laneOf(span)) : intervals.lane(last), known);
    }
}
