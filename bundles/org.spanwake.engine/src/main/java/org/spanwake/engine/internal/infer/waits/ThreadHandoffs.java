package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.carrotsearch.hppc.IntArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** Follows requests across threads: for a sleep that other threads ended, and for the route of a span that moves. */
final class ThreadHandoffs {
    private static final int BATCH = 1024;

    final HostThreads threads;
    final ExchangeIndex calls;
    final AttachIntervals stints;
    final ConnectionPoolResolver pools;
    final PlaceholderLanes fixed;

    private final MergedGraph graph;
    private final Host host;
    private final int child;

    ThreadHandoffs(
            HostThreads threads,
            ExchangeIndex calls,
            AttachIntervals stints,
            ConnectionPoolResolver pools,
            PlaceholderLanes fixed) {
        this.threads = threads;
        this.graph = threads.graph;
        this.host = threads.host;
        this.calls = calls;
        this.stints = stints;
        this.pools = pools;
        this.fixed = fixed;
        child = graph.number(new Link(Wait.CHILD, ""));
    }

    /** Adds the nodes of a sleep that ended when other threads had done some of the sleeper's request. */
    void addWait(Sleep sleep, Lane waker, String resource) {
        BackwardLaneWriter trail = new BackwardLaneWriter(graph, sleep.lane(), sleep.start(), sleep.end());
        IntPredicate ours = owner -> graph.spans().sameTrace(owner, sleep.owner());
        new HandoffWalk(this, trail, sleep.owner(), ours, child, resource).from(waker, sleep.released());
    }

    /** Whether a call of a span's request that another thread had to read was answered between two times. */
    boolean hasOwnCall(Lane sleeper, int span, long from, long to) {
        return span != Spans.NONE && relayedCall(sleeper, sleeper, span, owner -> true, from, to) >= 0;
    }

    /** The last such call of a thread's process, for some spans; or -1. Those that others blocked on are left out. */
    int relayedCall(Lane out, Lane thread, int span, IntPredicate ours, long from, long to) {
        return calls.lastAnswered(
                span, one -> ours.test(calls.spanOf(one)) && !blocksOther(one, out), thread, from, to);
    }

    private boolean blocksOther(int exchange, Lane out) {
        Lane caller = requireNonNullElse(calls.caller(exchange), out);
        int entry = caller.owners().entryAt(calls.exchanges.sent(exchange));
        return caller != out
                && caller.owners().first(entry) != Spans.NONE
                && caller.owners().end(entry) > calls.exchanges.answered(exchange);
    }

    /**
     * Gives a lane of its own to each span that was not current on one thread throughout. Returns the tasks that fill
     * them.
     */
    List<Runnable> addRoutes() {
        Spans spans = graph.spans();
        IntArrayList moving = new IntArrayList();
        for (int span = 0; host.owners().anyAttaches() && span < spans.size(); span++) {
            Lane home = spans.host(span) == host.index() ? graph.laneOf(span) : null;
            if (home != null && host.owners().follows(spans, span) && !staysOn(home, span)) {
                graph.addRoute(span, home);
                moving.add(span);
            }
        }
        return IntStream.iterate(0, from -> from < moving.size(), from -> from + BATCH)
                .<Runnable>mapToObj(from -> () -> IntStream.range(from, Math.min(moving.size(), from + BATCH))
                        .map(moving::get)
                        .forEach(this::fillRoute))
                .toList();
    }

    /** A span is often started a little before it is made current and ended a little after, or never made current. */
    private boolean staysOn(Lane home, int span) {
        Spans spans = graph.spans();
        if (host.owners().endThread(spans, span) != spans.thread(span) || !spans.isWhole(span)) {
            return false;
        }
        Timeline owners = home.owners();
        int first = owners.entryAt(spans.start(span));
        int last = owners.entryAt(spans.end(span) - 1);
        for (int entry = first; entry <= last; entry++) {
            int owner = owners.first(entry);
            boolean atEdge = entry == first || entry == last;
            if (owner == Spans.NONE ? !atEdge : !spans.sameTrace(owner, span) && first != last && entry != first) {
                return false;
            }
        }
        // Not even with no span current may the thread have gone back to waiting for work, once it had left the span.
        return first == last
                || owners.first(last) != Spans.NONE
                || threads.lastIdleSleep(home, owners.start(last), spans.end(span)) < 0;
    }

    private void fillRoute(int span) {
        Spans spans = graph.spans();
        IntPredicate ours = owner -> owner == span || graph.tree().isBelow(owner, span);
        long end = spans.end(span);
        BackwardLaneWriter trail =
                new BackwardLaneWriter(graph, requireNonNull(graph.routeOf(span)), spans.start(span), end);
        HandoffWalk walk = new HandoffWalk(this, trail, span, ours, Lane.NO_WAIT, "");
        if (!spans.has(span, SpanFlag.NO_END)) {
            walk.from(graph.lane(host, host.owners().endThread(spans, span)), end);
            return;
        }
        int last = walk.firstOurs(stints.endedBy(span, Long.MAX_VALUE), spans.start(span));
        long known = last < 0 ? spans.start(span) : Math.min(end, stints.to(last));
        trail.unknown(known, UnknownReason.BETWEEN_THREADS);
        walk.from(last < 0 ? requireNonNull(graph.laneOf(span)) : stints.lane(last), known);
    }
}
