package org.spanwake.engine.internal.waits;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.IntIntHashMap;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.column.Sorted;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.kernel.KernelProcess;
import org.spanwake.engine.internal.network.Connection;
import org.spanwake.engine.internal.network.Exchanges;
import org.spanwake.engine.internal.network.Transfers;
import org.spanwake.engine.internal.sync.Spans;

/**
 * Decides which span each exchange was for. The evidence, from the strongest: the span that was current on the sender;
 * the span that woke the sender; the response that led to a span's end; and a fit in time.
 */
final class ExchangeMatcher {
    /** How many exchanges that ended last within a span are tried for it. */
    private static final int CANDIDATES = 64;

    /** An exchange is chosen by its length only if it is this many times as long as any other that fits. */
    private static final int CLEAR_LEAD = 2;

    private final Traffic traffic;
    private final MergedGraph graph;
    private final Spans spans;
    private final Transfers transfers;
    private final Senders senders;
    private final Exchanges exchanges;
    private final IntIntHashMap lastBySpan = new IntIntHashMap();

    /** By process, the answered exchanges that it sent for no known span, in the order of their answers. */
    private final Map<KernelProcess, int[]> unclaimed = new HashMap<>();

    /**
     * Those that only a wake-up ties to their span, while it has another under way. Either may be another request's.
     */
    private final BitSet doubtful = new BitSet();

    ExchangeMatcher(Traffic traffic) {
        this.traffic = traffic;
        graph = traffic.graph;
        spans = graph.spans();
        transfers = traffic.transfers;
        senders = new Senders(traffic);
        exchanges = new Exchanges(transfers, traffic.connections, spans, senders::spanOfRequest);
    }

    Exchanges match() {
        boolean relayed = false;
        for (int exchange = 0; exchange < exchanges.size(); exchange++) {
            relayed |= check(exchange);
        }
        if (relayed) {
            findDoubtful();
            listUnclaimed();
            matchByResumption();
        }
        listUnclaimed();
        matchThroughProxies();
        return exchanges;
    }

    /**
     * Keeps a span only if the exchange fits it, and moves to its child if that fits too. Returns false for a plain
     * blocking call.
     */
    private boolean check(int exchange) {
        Lane sender = traffic.sender(exchanges.firstRequest(exchange));
        if (sender == null
                || !traffic.threads(sender.host()).hasSpans(sender.thread().process())) {
            return false;
        }
        int span = exchanges.span(exchange);
        boolean owned = senders.owner(exchanges.firstRequest(exchange)) != Spans.NONE;
        long sent = exchanges.sent(exchange);
        long answered = exchanges.isAnswered(exchange) ? transfers.arrived(exchanges.firstResponse(exchange)) : sent;
        boolean blocking =
                owned && !sender.host().owners().attaches(sender.thread().index());
        if (span != Spans.NONE && !blocking) {
            span = owned || senders.contains(span, sent, answered)
                    ? callingChild(span, sender, sent, answered)
                    : Spans.NONE;
            exchanges.assign(exchange, span);
        }
        if (span != Spans.NONE && !blocking && sent >= lastSent(span)) {
            lastBySpan.put(span, exchange);
        }
        return !blocking;
    }

    private long lastSent(int span) {
        return lastBySpan.containsKey(span) ? exchanges.sent(lastBySpan.get(span)) : Long.MIN_VALUE;
    }

    /**
     * A client span is often never made current. It is then the only child of the current one that fits the exchange.
     */
    private int callingChild(int span, Lane sender, long sent, long answered) {
        int[] fitting = graph.tree()
                .children(span)
                .limit(CANDIDATES)
                .filter(child ->
                        senders.contains(child, sent, answered) && Traffic.sameProcess(graph.laneOf(child), sender))
                .toArray();
        return fitting.length == 1 ? fitting[0] : span;
    }

    /** A selector that one request woke may hand out the work of another as well. */
    private void findDoubtful() {
        int[] owned = IntStream.range(0, exchanges.size())
                .filter(one -> exchanges.span(one) != Spans.NONE)
                .toArray();
        int[] inOrder = Sorted.by(Sorted.by(owned, exchanges::sent), exchanges::span);
        for (int i = 1; i < inOrder.length; i++) {
            int earlier = inOrder[i - 1];
            int later = inOrder[i];
            if (exchanges.span(earlier) == exchanges.span(later)
                    && exchanges.sent(later) < exchanges.answered(earlier)
                    && exchanges.connection(earlier) != exchanges.connection(later)) {
                IntStream.of(earlier, later)
                        .filter(one -> senders.owner(exchanges.firstRequest(one)) == Spans.NONE)
                        .forEach(doubtful::set);
            }
        }
    }

    private boolean isFree(int exchange) {
        return exchanges.span(exchange) == Spans.NONE || doubtful.get(exchange);
    }

    private void listUnclaimed() {
        Map<KernelProcess, IntArrayList> lists = new HashMap<>();
        for (int exchange = 0; exchange < exchanges.size(); exchange++) {
            Lane sender = isFree(exchange) ? traffic.sender(exchanges.firstRequest(exchange)) : null;
            if (sender != null && exchanges.isAnswered(exchange)) {
                lists.computeIfAbsent(sender.thread().process(), process -> new IntArrayList())
                        .add(exchange);
            }
        }
        unclaimed.clear();
        lists.forEach((process, list) -> unclaimed.put(process, Sorted.by(list.toArray(), exchanges::answered)));
    }

    /** Short spans choose first, because fewer exchanges fit them. */
    private void matchByResumption() {
        int[] innermost = IntStream.range(0, spans.size())
                .filter(span -> spans.isWhole(span) && isInnermost(span))
                .toArray();
        for (int span : Sorted.by(innermost, spans::duration)) {
            WakeChain chain = resumption(span);
            if (chain == null || traffic.wakingResponse(chain) < 0) {
                continue;
            }
            int response = traffic.wakingResponse(chain);
            int exchange = lastBySpan.getOrDefault(span, -1);
            if (exchange < 0 || doubtful.get(exchange) || exchanges.span(exchange) != span) {
                exchange = claim(chain.lane(), span, spans.start(span), spans.end(span), response);
            }
            if (exchange >= 0) {
                endInTurn(exchange, chain);
            }
        }
    }

    /** Whether a span has a known thread, and no child in its own process. */
    private boolean isInnermost(int span) {
        Lane home = graph.laneOf(span);
        return home != null
                && graph.tree().children(span).noneMatch(child -> Traffic.sameProcess(graph.laneOf(child), home));
    }

    /** The origin of the wake-ups that let a span end. Null if it ran to its end, or read its own response. */
    private @Nullable WakeChain resumption(int span) {
        Host host = graph.hosts().get(spans.host(span));
        HostThreads threads = traffic.threads(host);
        int ender = host.owners().endThread(spans, span);
        if (ender == Spans.NONE) {
            return null;
        }
        Lane lane = threads.lane(ender);
        long time = spans.end(span);
        Timeline owners = lane.owners();
        int last = owners.entryAt(time - 1);
        int current = owners.first(last) == Spans.NONE ? Math.max(0, last - 1) : last;
        long stint = owners.first(current) == Spans.NONE ? time : threads.takenUp(owners, current);
        int sleep = longestSleep(threads, lane, Math.max(spans.start(span), stint), time, span);
        if (sleep >= 0) {
            time = lane.thread().states().end(sleep);
            lane = threads.waker(lane, sleep);
        }
        return lane == null ? null : new WakeChain(threads, lane, time, spans.start(span)).toOrigin();
    }

    /** A thread's longest wait for a result while a span was current on it, or -1. */
    private static int longestSleep(HostThreads threads, Lane lane, long from, long to, int span) {
        Timeline states = lane.thread().states();
        int longest = -1;
        long length = 0;
        for (int entry = states.entryAt(from) + 1; entry < states.size() && states.end(entry) <= to; entry++) {
            if (states.end(entry) - states.start(entry) > length
                    && !lane.thread().activity(entry).isAwake()
                    && lane.owners().valueAt(states.start(entry)) == span
                    && threads.mayBeIdle(lane, entry)) {
                longest = entry;
                length = states.end(entry) - states.start(entry);
            }
        }
        return longest;
    }

    /** Ends an exchange with the last response on its connection that the chain's first thread can have read. */
    private void endInTurn(int exchange, WakeChain chain) {
        Connection connection = exchanges.connection(exchange);
        int response = transfers.lastArrivedBy(connection.responses(), chain.time());
        boolean inTurn = response == traffic.wakingResponse(chain)
                || (response >= 0 && transfers.arrived(response) >= chain.woken());
        if (response < 0
                || !inTurn
                || transfers.onlyCloses(response)
                || transfers.sent(response) < exchanges.sent(exchange)) {
            return;
        }
        // A loop that is busy for long may have given the connection to another request by then.
        boolean reused = transfers.arrived(traffic.wakingResponse(chain)) <= exchanges.answered(exchange)
                && exchanges.isAnswered(exchange)
                && response > exchanges.lastResponse(exchange);
        if (!reused && (response > exchanges.lastResponse(exchange) || exchanges.isMultiplexed(connection))) {
            exchanges.endWith(exchange, response);
        }
    }

    /**
     * Gives a span the unclaimed exchange of a process that best fits between two times: the one that is clearly the
     * longest, or else the one that a given response belongs to. Returns it, or -1.
     */
    private int claim(Lane thread, int span, long from, long to, int response) {
        int[] free = unclaimed.getOrDefault(thread.thread().process(), new int[0]);
        int last = Sorted.floor(free.length, i -> exchanges.answered(free[i]), to);
        int[] fitting = Sorted.by(
                IntStream.rangeClosed(Math.max(0, last - CANDIDATES), last)
                        .map(i -> free[i])
                        .filter(exchange -> isFree(exchange) && exchanges.sent(exchange) >= from)
                        .toArray(),
                exchange -> -length(exchange));
        int chosen =
                fitting.length == 1 || (fitting.length > 1 && length(fitting[0]) >= CLEAR_LEAD * length(fitting[1]))
                        ? fitting[0]
                        : IntStream.of(fitting)
                                .filter(exchange -> exchanges.firstResponse(exchange) <= response
                                        && response <= exchanges.lastResponse(exchange))
                                .findFirst()
                                .orElse(-1);
        // A stray short exchange says nothing of a long wait.
        if (chosen < 0
                || (CLEAR_LEAD * length(chosen) < to - from
                        && exchanges.connection(chosen) != traffic.connections.of(response))) {
            return -1;
        }
        exchanges.assign(chosen, span);
        doubtful.clear(chosen);
        return chosen;
    }

    private long length(int exchange) {
        return exchanges.answered(exchange) - exchanges.sent(exchange);
    }

    /** A server with no spans that passes a request on does so for the same span. */
    private void matchThroughProxies() {
        PriorityQueue<Integer> pending = new PriorityQueue<>(
                Comparator.<Integer>comparingLong(this::length).thenComparing(Comparator.naturalOrder()));
        IntStream.range(0, exchanges.size())
                .filter(exchange -> exchanges.span(exchange) != Spans.NONE && proxy(exchange) != null)
                .forEach(pending::add);
        while (!pending.isEmpty()) {
            int inbound = pending.remove();
            Lane proxy = requireNonNull(proxy(inbound));
            long from = exchanges.delivered(inbound);
            long to = transfers.sent(exchanges.lastResponse(inbound));
            int response =
                    traffic.wakingResponse(new WakeChain(traffic.threads(proxy.host()), proxy, to, from).toOrigin());
            int outbound = claim(proxy, exchanges.span(inbound), from, to, response);
            if (outbound >= 0 && proxy(outbound) != null) {
                pending.add(outbound);
            }
        }
    }

    /** The thread that answered an exchange, if its process has no spans and makes calls of its own. */
    private @Nullable Lane proxy(int exchange) {
        Lane responder = traffic.sender(exchanges.lastResponse(exchange));
        return responder != null
                        && unclaimed.containsKey(responder.thread().process())
                        && !traffic.threads(responder.host())
                                .hasSpans(responder.thread().process())
                ? responder
                : null;
    }
}
