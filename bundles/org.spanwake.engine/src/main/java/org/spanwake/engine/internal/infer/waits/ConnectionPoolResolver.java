package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.procedures.IntLongProcedure;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.infer.network.Connection;
import org.spanwake.engine.internal.infer.network.Exchanges;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.FutexCalls;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Sorted;

/**
 * Resolves waits for a pooled connection. They differ from lock waits in that the waiter goes on to use the connection
 * that the releaser had used. Each such connection gets a lane, which links to its holders in turn.
 */
final class ConnectionPoolResolver implements WaitResolver {
    private final HostThreads threads;
    private final ExchangeIndex exchangeIndex;
    private final Exchanges exchanges;
    private final FutexWakeMatcher wakeMatcher;
    private final AttachIntervals intervals;
    private final Map<Connection, Lane> lanes = new IdentityHashMap<>();

    /** For each futex wait for a connection, the waiter's first exchange on that connection. */
    private final IntIntHashMap exchangeByWait = new IntIntHashMap();

    /** For each such exchange, when the connection was handed over. */
    private final IntLongHashMap handOverTimes = new IntLongHashMap();

    /** Adds an empty lane for each pooled connection, and a task that fills it to {@code fillTasks}. */
    ConnectionPoolResolver(HostContext context, List<Runnable> fillTasks) {
        threads = context.threads();
        exchangeIndex = context.exchangeIndex();
        exchanges = exchangeIndex.exchanges;
        wakeMatcher = context.wakeMatcher();
        intervals = context.attachIntervals();
        for (Connection connection : exchangeIndex.traffic.connections.all()) {
            if (connection.clientHost() == threads.host && isPooled(connection)) {
                Lane lane = threads.graph.addLane(threads.host, null);
                lanes.put(connection, lane);
                fillTasks.add(() -> fill(connection, lane, context.placeholders()));
            }
        }
        for (int wait = threads.kernel.futexCalls().size() - 1; wait >= 0 && !lanes.isEmpty(); wait--) {
            if (wakeMatcher.releaser(wait) >= 0 && !wakeMatcher.isMonitor(wait)) {
                match(wait);
            }
        }
        if (!lanes.isEmpty()) {
            threads.futexes.all().forEach(this::matchSharedCondition);
        }
    }

    private boolean isPooled(Connection connection) {
        return !exchanges.isMultiplexed(connection)
                && IntStream.range(exchanges.first(connection), exchanges.end(connection))
                        .anyMatch(this::takesOver);
    }

    /** Whether an exchange is for a different request than the previous one on its connection. */
    private boolean takesOver(int exchange) {
        return exchange > exchanges.first(exchanges.connection(exchange))
                && exchanges.span(exchange) != Spans.NONE
                && exchanges.isAnswered(exchange - 1)
                && threads.isOtherRequest(exchanges.span(exchange - 1), exchanges.span(exchange));
    }

    /** The next call of a span's request from a time on, if it took over a pooled connection; or -1. */
    private int nextTakeOver(int span, Lane thread, long from) {
        int exchange = span == Spans.NONE ? -1 : exchangeIndex.firstSent(span, thread, from);
        boolean pooled = exchange >= 0 && lanes.containsKey(exchanges.connection(exchange));
        return pooled && takesOver(exchange) ? exchange : -1;
    }

    /** Matches a wait to its connection. Call for later waits first, so that a lost race finds the retry that won. */
    private void match(int wait) {
        Lane waiter = threads.lane(threads.futexes.thread(wait).index());
        long released = wakeMatcher.releaseTime(wait);
        int span = waiter.ownerAt(released);
        int releaser = threads.lane(wakeMatcher.releaser(wait)).ownerAt(released);
        int exchange = threads.isOtherRequest(releaser, span) ? nextTakeOver(span, waiter, released) : -1;
        if (exchange < 0) {
            return;
        }
        int[] sameAddress = threads.futexes.of(wait).waits();
        FutexCalls futexCalls = threads.kernel.futexCalls();
        int next = Sorted.floor(sameAddress.length, i -> futexCalls.time(sameAddress[i]), released) + 1;
        if (threads.graph.spans().sameTrace(releaser, exchanges.span(exchange - 1))
                && exchanges.answered(exchange - 1) <= released) {
            exchangeByWait.put(wait, exchange);
            handOverTimes.putIfAbsent(exchange, released);
        } else if (next < sameAddress.length
                && exchangeByWait.getOrDefault(sameAddress[next], -1) == exchange
                && wakeMatcher.isRetry(wait, sameAddress[next])) {
            exchangeByWait.put(wait, exchange);
        }
    }

    /**
     * A pool's waiters may share one condition variable. A woken one then often finds the connection taken and waits
     * again, or gets another that came free meanwhile. So the waits on such an address are judged together.
     */
    private void matchSharedCondition(Futex futex) {
        if (futex.isLock() || !threads.futexes.isShared(futex)) {
            return;
        }
        IntIntHashMap nextCalls = new IntIntHashMap();
        IntLongHashMap givenBack = new IntLongHashMap();
        int signs = 0;
        for (int wait : futex.waits()) {
            Lane waiter = wakeMatcher.waiterLane(wait);
            long began = wakeMatcher.firstTry(wait);
            int exchange = nextTakeOver(waiter.ownerAt(began), waiter, began);
            if (exchange >= 0) {
                nextCalls.put(wait, exchange);
                int last = lastCallOfReleaser(wait);
                if (last >= 0
                        && exchanges.connection(last).server()
                                == exchanges.connection(exchange).server()) {
                    givenBack.put(last + 1, wakeMatcher.releaseTime(wait));
                    signs += freed(exchange) > began ? 1 : 0;
                }
            }
        }
        if (signs > Thresholds.MIN_POOL_SIGNS * futex.waits().length) {
            exchangeByWait.putAll(nextCalls);
            givenBack.forEach((IntLongProcedure) handOverTimes::putIfAbsent);
        }
    }

    /** The last call of a wait's releaser, if its connection was used again, but not before the release; or -1. */
    private int lastCallOfReleaser(int wait) {
        long released = wakeMatcher.releaseTime(wait);
        Lane releaser = wakeMatcher.releaser(wait) < 0 ? null : wakeMatcher.releaserLane(wait);
        if (releaser == null || releaser.ownerAt(released) == Spans.NONE) {
            return -1;
        }
        int last =
                exchangeIndex.lastAnswered(releaser.ownerAt(released), any -> true, releaser, Long.MIN_VALUE, released);
        return last >= 0 && last + 1 < exchanges.end(exchanges.connection(last)) && exchanges.sent(last + 1) >= released
                ? last
                : -1;
    }

    /** Whether a request's next call after a wait is on a connection that the wait's releaser had used last. */
    boolean takesReleasersConnection(int wait) {
        Lane waiter = wakeMatcher.waiterLane(wait);
        long released = wakeMatcher.releaseTime(wait);
        int span = waiter.ownerAt(released);
        int exchange = span == Spans.NONE ? -1 : exchangeIndex.firstSent(span, waiter, released);
        return exchange >= 0
                && exchange > exchanges.first(exchanges.connection(exchange))
                && exchangeIndex.caller(exchange - 1) == wakeMatcher.releaserLane(wait);
    }

    boolean isPoolWait(int wait) {
        return exchangeByWait.containsKey(wait);
    }

    @Override
    public boolean link(Sleep sleep) {
        int exchange = sleep.futexWait() < 0 ? -1 : exchangeByWait.getOrDefault(sleep.futexWait(), -1);
        if (exchange >= 0) {
            sleep.linkTo(lane(exchange), link(exchanges.connection(exchange), sleep.resource()));
        }
        return exchange >= 0;
    }

    Lane lane(int exchange) {
        return requireNonNull(lanes.get(exchanges.connection(exchange)));
    }

    static Link link(Connection connection, String address) {
        Resource pool = new Resource(Resource.Kind.POOL, connection.server().name());
        return new Link(Wait.LOCK, address, pool);
    }

    /** When the last holder gave up the connection that an exchange took over. */
    long freed(int exchange) {
        if (handOverTimes.containsKey(exchange)) {
            return handOverTimes.get(exchange);
        }
        PrimitiveIterator.OfInt earlier = intervals.endedBy(exchanges.span(exchange - 1), exchanges.sent(exchange));
        long lastAttach = earlier.hasNext() ? intervals.from(earlier.nextInt()) : Long.MIN_VALUE;
        return Math.max(exchanges.answered(exchange - 1), lastAttach);
    }

    /**
     * Tells whether a request that was on no thread between two times was waiting for a connection. Returns the
     * exchange that then used it, or -1. The thread must have been idle meanwhile, and the last holder must be what
     * resumed it.
     */
    int awaited(int span, Lane thread, long from, long to) {
        int exchange = lanes.isEmpty() ? -1 : nextTakeOver(span, thread, from);
        long freed = exchange < 0 ? Long.MIN_VALUE : freed(exchange);
        if (freed <= from || freed > to || threads.lastIdleSleep(thread, from, to) < 0) {
            return -1;
        }
        WakeChain chain = new WakeChain(threads, thread, to, from).toOrigin();
        boolean byResponse = exchangeIndex.traffic.connections.of(exchangeIndex.traffic.wakingResponse(chain))
                == exchanges.connection(exchange);
        boolean awakeWhenFreed = chain.woken() <= freed && !chain.wasWokenBy(Activity.WOKEN_BY_TIMER);
        boolean freedLast = freed > Math.max(chain.woken(), exchanges.answered(exchange - 1));
        return byResponse || awakeWhenFreed || freedLast ? exchange : -1;
    }

    private void fill(Connection connection, Lane lane, PlaceholderLanes placeholders) {
        int link = threads.graph.number(link(connection, ""));
        long from = Long.MIN_VALUE;
        int holder = Spans.NONE;
        for (int exchange = exchanges.first(connection); exchange < exchanges.end(connection); exchange++) {
            int request = exchangeIndex.requestOf(exchange);
            if (request != holder && exchange > exchanges.first(connection)) {
                long until = Math.max(from, takesOver(exchange) ? freed(exchange) : exchanges.sent(exchange));
                placeholders.linkToHolder(lane, from, until, holder, link);
                from = until;
            }
            holder = request;
        }
        placeholders.linkToHolder(lane, from, Long.MAX_VALUE, holder, link);
    }
}
