package org.spanwake.engine.internal.infer.waits;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.LongObjectHashMap;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.infer.network.Connections;
import org.spanwake.engine.internal.infer.network.Exchanges;
import org.spanwake.engine.internal.infer.network.Listener;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Resolves the waits inside a server without spans that its work for another connection ended, such as those for a row
 * lock. They link to the request that this other connection was used for.
 */
final class DependencyLockResolver implements WaitResolver {

    /** A wait of the thread that served {@code exchange}, which the one that served {@code releaser} ended. */
    private record Contention(long start, long end, int exchange, int releaser) {}

    private final HostThreads threads;
    private final MergedGraph graph;
    private final ExchangeIndex calls;
    private final Exchanges exchanges;
    private final SleepFactory sleeps;
    private final PlaceholderLanes fixed;
    private final int plainTimer;

    /** By a thread's index and the entry of its states. */
    private final LongObjectHashMap<Contention> bySleep = new LongObjectHashMap<>();

    /** By a request's root, its longest wait. */
    private final IntObjectHashMap<Contention> longest = new IntObjectHashMap<>();

    DependencyLockResolver(HostThreads threads, ExchangeIndex calls, SleepFactory sleeps, PlaceholderLanes fixed) {
        this.threads = threads;
        this.graph = threads.graph;
        this.calls = calls;
        this.exchanges = calls.exchanges;
        this.sleeps = sleeps;
        this.fixed = fixed;
        plainTimer = threads.kernel.evidence().timers().commonestWaker();
        for (KernelThread thread : threads.kernel.threads()) {
            if (isServer(threads.lane(thread.index()))) {
                search(threads.lane(thread.index()));
            }
        }
    }

    private boolean isServer(Lane lane) {
        return calls.responses(lane).length > 0
                && !threads.isEventLoop(lane)
                && !threads.hasSpans(lane.thread().process());
    }

    private static long key(Lane lane, int entry) {
        return (long) lane.thread().index() << Integer.SIZE | entry;
    }

    private void search(Lane lane) {
        KernelThread thread = lane.thread();
        IntArrayList alarms = new IntArrayList();
        for (int entry = 0; entry < thread.states().last(); entry++) {
            if (thread.activity(entry).isAwake()) {
                continue;
            }
            Sleep sleep = sleeps.at(lane, entry);
            alarms.add(entry);
            // An alarm's signal interrupts a wait, which then goes on. A timeout or a real sleep has the plain timer.
            boolean alarm = sleep.waker() == null
                    && sleep.activity() == Activity.WOKEN_BY_TIMER
                    && thread.states().first(entry) != plainTimer
                    && thread.states().first(entry) >= 0;
            if (!alarm) {
                add(sleep, alarms.toArray());
                alarms.clear();
            }
        }
    }

    private void add(Sleep last, int[] entries) {
        Lane lane = last.lane();
        Lane waker = last.waker();
        int exchange = waker == null || !isServer(waker) ? -1 : served(lane, last.start());
        int releaser = waker == null || exchange < 0 ? -1 : servedOrJustAnswered(waker, last.released());
        if (releaser < 0
                || exchanges.connection(releaser) == exchanges.connection(exchange)
                || exchanges.connection(releaser).server()
                        != exchanges.connection(exchange).server()
                || !isLockLike(last, exchange)
                || isSameTrace(exchange, releaser)) {
            return;
        }
        Timeline states = lane.thread().states();
        int[] own = IntStream.of(entries)
                .filter(entry -> states.start(entry) >= exchanges.delivered(exchange))
                .toArray();
        Contention wait = new Contention(states.start(own[0]), last.released(), exchange, releaser);
        IntStream.of(own).forEach(entry -> bySleep.put(key(lane, entry), wait));
        Contention before = longest.get(request(exchange));
        if (request(exchange) != Spans.NONE && (before == null || wait.end - wait.start > before.end - before.start)) {
            longest.put(request(exchange), wait);
        }
    }

    private boolean isSameTrace(int one, int other) {
        return request(one) != Spans.NONE
                && request(other) != Spans.NONE
                && graph.spans().sameTrace(request(one), request(other));
    }

    private int request(int exchange) {
        return exchanges.span(exchange) == Spans.NONE
                ? Spans.NONE
                : graph.tree().root(exchanges.span(exchange));
    }

    /** The exchange that a thread answered next, if its request was there by a time; or -1. */
    private int served(Lane lane, long time) {
        int[] responses = calls.responses(lane);
        int next = calls.responseBefore(responses, time) + 1;
        int exchange = next < responses.length ? calls.exchangeOf(responses[next]) : -1;
        return exchange >= 0 && exchanges.delivered(exchange) <= time ? exchange : -1;
    }

    private int servedOrJustAnswered(Lane lane, long time) {
        int[] responses = calls.responses(lane);
        int last = calls.responseBefore(responses, time);
        int served = served(lane, time);
        return served >= 0 || last < 0 ? served : calls.exchangeOf(responses[last]);
    }

    /**
     * The workers of a pool also wake each other to hand on tasks, and an interpreter's threads to take turns. So the
     * thread must have got the request from the socket itself, or have waited on a futex with no timeout in mid-call.
     */
    private boolean isLockLike(Sleep sleep, int exchange) {
        int dispatch = threads.firstIdleSleep(sleep.lane(), exchanges.delivered(exchange) - 1, sleep.end());
        boolean fromSocket = dispatch < 0 || dispatch == sleep.entry()
                ? isOnlyConnection(sleep.lane(), exchange)
                : sleep.lane().thread().activity(dispatch) == Activity.WOKEN_BY_PACKET
                        || isOnlyConnection(sleep.lane(), exchange);
        return fromSocket
                || (dispatch != sleep.entry()
                        && sleep.futexWait() >= 0
                        && !threads.kernel.futexCalls().hasTimeout(sleep.futexWait()));
    }

    private boolean isOnlyConnection(Lane lane, int exchange) {
        int[] responses = calls.responses(lane);
        Connections connections = calls.traffic.connections;
        return IntStream.of(0, responses.length / 2, responses.length - 1)
                .allMatch(i -> connections.of(responses[i]) == exchanges.connection(exchange));
    }

    @Override
    public boolean link(Sleep sleep) {
        Contention wait = bySleep.isEmpty() ? null : bySleep.get(key(sleep.lane(), sleep.entry()));
        if (wait == null) {
            return false;
        }
        Listener server = exchanges.connection(wait.exchange).server();
        int link = graph.number(
                new Link(Wait.LOCK, server.address(), new Resource(Resource.Kind.DEPENDENCY_LOCK, server.name())));
        long from = sleep.start();
        for (Contention turn : turns(wait, sleep.start())) {
            long until = turn == wait ? sleep.end() : Math.min(sleep.end(), turn.end);
            Lane client = request(turn.releaser) == Spans.NONE ? calls.caller(turn.releaser) : null;
            if (client != null && from < until && worksAlone(client)) {
                sleep.lane().addLink(from, client, link);
            } else {
                fixed.linkToHolder(sleep.lane(), from, until, request(turn.releaser), link);
            }
            from = Math.max(from, until);
        }
        return true;
    }

    /** A releaser that began to wait after we did had the lock only from the end of that wait. */
    private Deque<Contention> turns(Contention wait, long start) {
        Deque<Contention> turns = new ArrayDeque<>(List.of(wait));
        for (Contention earlier = longest.get(request(wait.releaser));
                earlier != null
                        && earlier.end > start
                        && earlier.end < turns.element().end
                        && turns.size() < Thresholds.MOST_HOLDERS
                        && !isSameTrace(earlier.releaser, wait.exchange);
                earlier = longest.get(request(earlier.releaser))) {
            turns.push(earlier);
        }
        return turns;
    }

    /** Whether a client is a job of its own, such as a migration, and does not call on behalf of requests. */
    private boolean worksAlone(Lane client) {
        HostThreads theirs = calls.traffic.threads(client.host());
        return !theirs.hasSpans(client.thread().process()) && !theirs.isEventLoop(client);
    }
}
