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
 * Resolves lock waits inside a server that has no spans, such as waits for a database row. They are the waits that the
 * server's work for another connection ended, and they link to the request that used that connection.
 */
final class DependencyLockResolver implements WaitResolver {
    /** A wait of the thread that served {@code exchange}, ended by the thread that served exchange {@code releaser}. */
    private record Contention(long start, long end, int exchange, int releaser) {}

    private final HostThreads threads;
    private final ExchangeIndex exchangeIndex;
    private final Exchanges exchanges;
    private final HostContext context;

    /** The lock wait that each sleep is part of, by {@link #key}. */
    private final LongObjectHashMap<Contention> bySleep = new LongObjectHashMap<>();

    /** The longest lock wait of each request, by its root span. */
    private final IntObjectHashMap<Contention> longestByRequest = new IntObjectHashMap<>();

    DependencyLockResolver(HostContext context) {
        this.context = context;
        threads = context.threads();
        exchangeIndex = context.exchangeIndex();
        exchanges = exchangeIndex.exchanges;
        int plainTimer = threads.kernel.evidence().timers().commonestWaker();
        for (KernelThread thread : threads.kernel.threads()) {
            if (isServer(threads.lane(thread.index()))) {
                search(threads.lane(thread.index()), plainTimer);
            }
        }
    }

    private boolean isServer(Lane lane) {
        return exchangeIndex.responses(lane).length > 0 && !threads.isEventLoop(lane) && !threads.hasSpans(lane);
    }

    private static long key(Lane lane, int entry) {
        return (long) lane.thread().index() << Integer.SIZE | entry;
    }

    private void search(Lane lane, int plainTimer) {
        KernelThread thread = lane.thread();
        IntArrayList entries = new IntArrayList();
        for (int entry = 0; entry < thread.states().last(); entry++) {
            if (thread.activity(entry).isAwake()) {
                continue;
            }
            Sleep sleep = context.sleepAt(lane, entry);
            entries.add(entry);
            // A wait goes on after an alarm signal interrupts it. Timeouts and real sleeps use the plain timer instead.
            boolean alarm = sleep.waker() == null
                    && sleep.activity() == Activity.WOKEN_BY_TIMER
                    && thread.states().first(entry) != plainTimer
                    && thread.states().first(entry) >= 0;
            if (!alarm) {
                add(sleep, entries.toArray());
                entries.clear();
            }
        }
    }

    /** Notes a wait if it was for a lock. It consists of some entries of the thread's states, up to a last sleep. */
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
        int request = exchangeIndex.requestOf(exchange);
        Contention before = longestByRequest.get(request);
        if (request != Spans.NONE && (before == null || wait.end - wait.start > before.end - before.start)) {
            longestByRequest.put(request, wait);
        }
    }

    private boolean isSameTrace(int exchange, int otherExchange) {
        int request = exchangeIndex.requestOf(exchange);
        int other = exchangeIndex.requestOf(otherExchange);
        return request != Spans.NONE
                && other != Spans.NONE
                && threads.graph.spans().sameTrace(request, other);
    }

    /** The exchange that a thread was serving at a time: the next that it answered, if already delivered; or -1. */
    private int served(Lane lane, long time) {
        int[] responses = exchangeIndex.responses(lane);
        int next = exchangeIndex.responseBefore(responses, time) + 1;
        int exchange = next < responses.length ? exchangeIndex.exchangeOf(responses[next]) : -1;
        return exchange >= 0 && exchanges.delivered(exchange) <= time ? exchange : -1;
    }

    private int servedOrJustAnswered(Lane lane, long time) {
        int[] responses = exchangeIndex.responses(lane);
        int last = exchangeIndex.responseBefore(responses, time);
        int served = served(lane, time);
        return served >= 0 || last < 0 ? served : exchangeIndex.exchangeOf(responses[last]);
    }

    /**
     * Tells a lock wait from pool workers that hand on tasks, and from an interpreter's threads that take turns. The
     * thread must have read the request from the socket itself, or have waited in mid-call on a futex with no timeout.
     */
    private boolean isLockLike(Sleep sleep, int exchange) {
        int dispatch = threads.firstIdleSleep(sleep.lane(), exchanges.delivered(exchange) - 1, sleep.end());
        boolean midCall = dispatch != sleep.entry();
        int wait = sleep.futexWait();
        return (midCall && dispatch >= 0 && sleep.lane().thread().activity(dispatch) == Activity.WOKEN_BY_PACKET)
                || isOnlyConnection(sleep.lane(), exchange)
                || (midCall && wait >= 0 && !threads.kernel.futexCalls().hasTimeout(wait));
    }

    /** Whether a thread seems to serve only this exchange's connection, judging by three of its responses. */
    private boolean isOnlyConnection(Lane lane, int exchange) {
        int[] responses = exchangeIndex.responses(lane);
        Connections connections = exchangeIndex.traffic.connections;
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
        Resource lock = new Resource(Resource.Kind.DEPENDENCY_LOCK, server.name());
        int link = threads.graph.number(new Link(Wait.LOCK, server.address(), lock));
        long from = sleep.start();
        for (Contention turn : turns(wait, sleep.start())) {
            long until = turn == wait ? sleep.end() : Math.min(sleep.end(), turn.end);
            int holder = exchangeIndex.requestOf(turn.releaser);
            Lane client = holder == Spans.NONE ? exchangeIndex.caller(turn.releaser) : null;
            if (client != null && from < until && isStandaloneJob(client)) {
                sleep.lane().addLink(from, client, link);
            } else {
                context.placeholders().linkToHolder(sleep.lane(), from, until, holder, link);
            }
            from = Math.max(from, until);
        }
        return true;
    }

    /** The waits whose releasers held the lock in turn. A releaser held it only from the end of its own wait. */
    private Deque<Contention> turns(Contention wait, long start) {
        Deque<Contention> turns = new ArrayDeque<>(List.of(wait));
        Contention earlier = longestByRequest.get(exchangeIndex.requestOf(wait.releaser));
        while (earlier != null
                && earlier.end > start
                && earlier.end < turns.element().end
                && turns.size() < Thresholds.MAX_HOLDERS
                && !isSameTrace(earlier.releaser, wait.exchange)) {
            turns.push(earlier);
            earlier = longestByRequest.get(exchangeIndex.requestOf(earlier.releaser));
        }
        return turns;
    }

    /** Whether a client is a job of its own, such as a migration, and does not call on behalf of requests. */
    private boolean isStandaloneJob(Lane client) {
        HostThreads clientThreads = exchangeIndex.traffic.threads(client.host());
        return !clientThreads.hasSpans(client) && !clientThreads.isEventLoop(client);
    }
}
