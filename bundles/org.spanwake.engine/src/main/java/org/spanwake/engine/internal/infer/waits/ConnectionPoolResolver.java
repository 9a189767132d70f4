package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.IntIntHashMap;
import com.carrotsearch.hppc.IntLongHashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.network.Connection;
import org.spanwake.engine.internal.infer.network.Exchanges;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Sorted;

/**
 * Tells a pool of connections from a lock: the waiter goes on to use the connection that the releaser had used. Each
 * such connection has a lane, which links to its holders in turn.
 */
final class ConnectionPoolResolver implements WaitResolver {
    private final HostThreads threads;
    private final MergedGraph graph;
    private final ExchangeIndex calls;
    private final Exchanges exchanges;
    private final FutexWakeMatcher releases;
    private final AttachIntervals stints;
    private final PlaceholderLanes fixed;
    private final Map<Connection, Lane> lanes = new IdentityHashMap<>();

    /** By a futex wait, the first exchange on the connection that it led to. */
    private final IntIntHashMap byWait = new IntIntHashMap();

    /** By such an exchange, when the connection was handed over. */
    private final IntLongHashMap handedOver = new IntLongHashMap();

    ConnectionPoolResolver(
            HostThreads threads,
            ExchangeIndex calls,
            FutexWakeMatcher releases,
            AttachIntervals stints,
            PlaceholderLanes fixed) {
        this.threads = threads;
        this.graph = threads.graph;
        this.calls = calls;
        this.exchanges = calls.exchanges;
        this.releases = releases;
        this.stints = stints;
        this.fixed = fixed;
        for (Connection connection : calls.traffic.connections.all()) {
            if (connection.clientHost() == threads.host
                    && !exchanges.isMultiplexed(connection)
                    && takeOvers(connection).findAny().isPresent()) {
                lanes.put(connection, graph.addLane(threads.host, null));
            }
        }
        for (int wait = threads.kernel.futexCalls().size() - 1; wait >= 0 && !lanes.isEmpty(); wait--) {
            if (releases.releaser(wait) >= 0 && !releases.isMonitor(wait)) {
                match(wait);
            }
        }
    }

    /** The exchanges that were for another request than the one before them. */
    private IntStream takeOvers(Connection connection) {
        return IntStream.range(exchanges.first(connection) + 1, exchanges.end(connection))
                .filter(this::takesOver);
    }

    private boolean takesOver(int exchange) {
        return exchange > exchanges.first(exchanges.connection(exchange))
                && exchanges.span(exchange) != Spans.NONE
                && exchanges.isAnswered(exchange - 1)
                && threads.isOtherRequest(exchanges.span(exchange - 1), exchanges.span(exchange));
    }

    /** The next call of a span's request from a time on, if it took over a pooled connection; or -1. */
    private int nextTakeOver(int span, Lane thread, long from) {
        int exchange = span == Spans.NONE ? -1 : calls.firstSent(span, thread, from);
        return exchange >= 0 && lanes.containsKey(exchanges.connection(exchange)) && takesOver(exchange)
                ? exchange
                : -1;
    }

    /** Waits come last first, so that one which lost the race for a connection finds the try that won. */
    private void match(int wait) {
        Lane waiter = threads.lane(threads.futexes.thread(wait).index());
        long released = releases.time(wait);
        int span = waiter.owners().valueAt(released);
        int releaser = threads.lane(releases.releaser(wait)).owners().valueAt(released);
        int exchange = threads.isOtherRequest(releaser, span) ? nextTakeOver(span, waiter, released) : -1;
        if (exchange < 0) {
            return;
        }
        int[] sameAddress = threads.futexes.of(wait).waits();
        int next = Sorted.floor(
                        sameAddress.length, i -> threads.kernel.futexCalls().time(sameAddress[i]), released)
                + 1;
        if (graph.spans().sameTrace(releaser, exchanges.span(exchange - 1))
                && exchanges.answered(exchange - 1) <= released) {
            byWait.put(wait, exchange);
            handedOver.putIfAbsent(exchange, released);
        } else if (next < sameAddress.length
                && byWait.getOrDefault(sameAddress[next], -1) == exchange
                && releases.isRetry(wait, sameAddress[next])) {
            byWait.put(wait, exchange);
        }
    }

    boolean isPoolWait(int wait) {
        return byWait.containsKey(wait);
    }

    @Override
    public boolean link(Sleep sleep) {
        int exchange = sleep.futexWait() < 0 ? -1 : byWait.getOrDefault(sleep.futexWait(), -1);
        if (exchange >= 0) {
            String address = threads.futexes.of(sleep.futexWait()).resource();
            sleep.lane()
                    .addLink(
                            sleep.start(), lane(exchange), graph.number(link(exchanges.connection(exchange), address)));
        }
        return exchange >= 0;
    }

    Lane lane(int exchange) {
        return requireNonNull(lanes.get(exchanges.connection(exchange)));
    }

    static Link link(Connection connection, String address) {
        return new Link(
                Wait.LOCK,
                address,
                new Resource(Resource.Kind.POOL, connection.server().name()));
    }

    /** When the last holder gave up the connection that an exchange took over. */
    long freed(int exchange) {
        if (handedOver.containsKey(exchange)) {
            return handedOver.get(exchange);
        }
        PrimitiveIterator.OfInt earlier = stints.endedBy(exchanges.span(exchange - 1), exchanges.sent(exchange));
        return Math.max(
                exchanges.answered(exchange - 1), earlier.hasNext() ? stints.from(earlier.nextInt()) : Long.MIN_VALUE);
    }

    /**
     * For a request that was on no thread between two times: the exchange whose connection it waited for, or -1. The
     * thread must have had nothing to do meanwhile, and the last holder must be what got it going.
     */
    int awaited(int span, Lane thread, long from, long to) {
        int exchange = lanes.isEmpty() ? -1 : nextTakeOver(span, thread, from);
        if (exchange < 0
                || freed(exchange) <= from
                || freed(exchange) > to
                || threads.lastIdleSleep(thread, from, to) < 0) {
            return -1;
        }
        WakeChain chain = new WakeChain(threads, thread, to, from).toOrigin();
        boolean byResponse =
                calls.traffic.connections.of(calls.traffic.wakingResponse(chain)) == exchanges.connection(exchange);
        boolean inTurn = chain.woken() <= freed(exchange) && !chain.wasWokenBy(Activity.WOKEN_BY_TIMER);
        return byResponse || inTurn || freed(exchange) > Math.max(chain.woken(), exchanges.answered(exchange - 1))
                ? exchange
                : -1;
    }

    /** Each fills the lane of one connection. */
    List<Runnable> tasks() {
        return lanes.entrySet().stream()
                .<Runnable>map(entry -> () -> fill(entry.getKey(), entry.getValue()))
                .toList();
    }

    private void fill(Connection connection, Lane lane) {
        int link = graph.number(link(connection, ""));
        long from = Long.MIN_VALUE;
        int holder = Spans.NONE;
        for (int exchange = exchanges.first(connection); exchange < exchanges.end(connection); exchange++) {
            int span = exchanges.span(exchange);
            int request = span == Spans.NONE ? Spans.NONE : graph.tree().root(span);
            if (request != holder && exchange > exchanges.first(connection)) {
                long until = Math.max(from, takesOver(exchange) ? freed(exchange) : exchanges.sent(exchange));
                fixed.linkToHolder(lane, from, until, holder, link);
                from = until;
            }
            holder = request;
        }
        fixed.linkToHolder(lane, from, Long.MAX_VALUE, holder, link);
    }
}
