package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNull;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.IntIntHashMap;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.infer.network.Connection;
import org.spanwake.engine.internal.infer.network.Exchanges;
import org.spanwake.engine.internal.infer.network.Transfers;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Parallel;
import org.spanwake.engine.internal.store.Sorted;

/**
 * Decides which span each exchange was for. The evidence, strongest first: the span that was current on the sender, the
 * span that woke the sender, the response that led to a span's end, and a fit in time.
 */
final class ExchangeMatcher {
    private static final int BATCH = 4096;

    /** A response that may have let a span end, with the chain that it woke; that is null if it woke nobody. */
    private record Release(int response, @Nullable WakeChain chain) {}

    private final NetworkTraffic traffic;
    private final MergedGraph graph;
    private final Spans spans;
    private final Transfers transfers;
    private final Exchanges exchanges;
    private final IntIntHashMap lastExchangeBySpan = new IntIntHashMap();

    /** For each process, its answered exchanges that are {@link #isFree}, in the order of their answers. */
    private final Map<KernelProcess, int[]> unclaimed = new HashMap<>();

    /** Exchanges that only a wake-up ties to a span which has another under way. Either may be another request's. */
    private final BitSet doubtful = new BitSet();

    ExchangeMatcher(NetworkTraffic traffic) {
        this.traffic = traffic;
        graph = traffic.graph;
        spans = graph.spans();
        transfers = traffic.transfers;
        exchanges = new Exchanges(transfers, traffic.connections, spans, traffic::spanOfRequest);
    }

    Exchanges match() {
        boolean relayed = false;
        for (int exchange = 0; exchange < exchanges.size(); exchange++) {
            relayed |= checkSpan(exchange);
        }
        if (relayed) {
            findDoubtful();
            listUnclaimed();
            matchByWakeups();
        }
        listUnclaimed();
        matchThroughProxies();
        return exchanges;
    }

    /**
     * Checks an exchange's span: drops it unless the times fit, and moves to a child that fits too. Returns false if no
     * further matching is needed: for a plain blocking call, or a sender whose process has no spans.
     */
    private boolean checkSpan(int exchange) {
        Lane sender = traffic.sender(exchanges.firstRequest(exchange));
        if (sender == null || !traffic.hasSpans(sender)) {
            return false;
        }
        int span = exchanges.span(exchange);
        boolean owned = traffic.currentSpan(exchanges.firstRequest(exchange)) != Spans.NONE;
        long sent = exchanges.sent(exchange);
        long answered = exchanges.isAnswered(exchange) ? transfers.arrived(exchanges.firstResponse(exchange)) : sent;
        boolean blocking = owned && !traffic.threads(sender.host()).attaches(sender);
        if (span != Spans.NONE && !blocking) {
            boolean fits = owned || isOpen(span, sent, answered);
            span = fits ? callingChild(span, sender, sent, answered) : Spans.NONE;
            exchanges.assign(exchange, span);
        }
        if (span != Spans.NONE && !blocking && sent >= lastSent(span)) {
            lastExchangeBySpan.put(span, exchange);
        }
        return !blocking;
    }

    private long lastSent(int span) {
        return lastExchangeBySpan.containsKey(span) ? exchanges.sent(lastExchangeBySpan.get(span)) : Long.MIN_VALUE;
    }

    private boolean isOpen(int span, long from, long to) {
        return spans.start(span) <= from && to <= spans.end(span);
    }

    /** The only child that fits an exchange, else the span itself. Client spans are often never made current. */
    private int callingChild(int span, Lane sender, long sent, long answered) {
        int[] fitting = graph.tree()
                .children(span)
                .limit(Thresholds.MAX_CANDIDATES)
                .filter(child ->
                        isOpen(child, sent, answered) && NetworkTraffic.sameProcess(graph.laneOf(child), sender))
                .toArray();
        return fitting.length == 1 ? fitting[0] : span;
    }

    /** Fills {@link #doubtful}. A selector that one request woke may also hand out another request's work. */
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
                        .filter(one -> traffic.currentSpan(exchanges.firstRequest(one)) == Spans.NONE)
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
                lists.computeIfAbsent(sender.process(), process -> new IntArrayList())
                        .add(exchange);
            }
        }
        unclaimed.clear();
        lists.forEach((process, list) -> unclaimed.put(process, Sorted.by(list.toArray(), exchanges::answered)));
    }

    /** Matches spans to the responses that let them end. Short spans go first, because fewer exchanges fit them. */
    private void matchByWakeups() {
        SpanWakeups wakeups = new SpanWakeups(traffic, exchanges);
        // Most spans have none. Finding that out is the larger part, and needs no order.
        @Nullable Release[] releases = new Release[spans.size()];
        Parallel.forEach(spans.size(), BATCH, span -> releases[span] = release(wakeups, span));
        int[] released = IntStream.range(0, spans.size())
                .filter(span -> releases[span] != null)
                .toArray();
        for (int span : Sorted.by(released, spans::duration)) {
            Release release = requireNonNull(releases[span]);
            if (release.chain != null) {
                matchWoken(span, release.chain);
            } else if (!lastExchangeBySpan.containsKey(span)) {
                addShared(span, release.response, true);
            }
        }
    }

    private @Nullable Release release(SpanWakeups wakeups, int span) {
        WakeChain chain = spans.isWhole(span) && isInnermost(span) ? wakeups.of(span) : null;
        if (chain == null) {
            return null;
        }
        int waking = traffic.wakingResponse(chain.toOrigin());
        if (waking >= 0) {
            return new Release(waking, chain);
        }
        int read = wakeups.readWhileAwake(span);
        return read < 0 ? null : new Release(read, null);
    }

    /** Matches a span whose chain of wake-ups began with a response. */
    private void matchWoken(int span, WakeChain chain) {
        int response = traffic.wakingResponse(chain);
        int exchange = lastExchangeBySpan.getOrDefault(span, -1);
        if (exchange < 0 || doubtful.get(exchange) || exchanges.span(exchange) != span) {
            boolean multiplexed = exchanges.isMultiplexed(requireNonNull(traffic.connections.of(response)));
            long start = spans.start(span);
            exchange = multiplexed ? -1 : claim(chain.lane(), span, start, spans.end(span), response, Set.of());
            exchange = exchange >= 0 ? exchange : addShared(span, response, multiplexed);
        }
        if (exchange >= 0) {
            endWithLastRead(exchange, chain);
        }
    }

    /**
     * Adds an exchange for a span whose request was sent together with another; returns it, or -1. The other is the
     * first that the span's trace sent on the response's connection during the span. Failing that, on a multiplexed
     * connection, it is the first of any trace.
     */
    private int addShared(int span, int response, boolean multiplexed) {
        Connection connection = requireNonNull(traffic.connections.of(response));
        int first = Math.max(exchanges.first(connection), exchanges.lastSentBy(connection, spans.start(span)) + 1);
        int last =
                Math.min(first + Thresholds.MAX_CANDIDATES, exchanges.lastSentBy(connection, transfers.sent(response)));
        int other = IntStream.rangeClosed(first, last)
                .filter(one -> exchanges.span(one) != Spans.NONE && spans.sameTrace(exchanges.span(one), span))
                .findFirst()
                .orElse(multiplexed && first <= last ? first : -1);
        return other < 0 ? -1 : exchanges.addShared(other, span, response);
    }

    /** Whether a span has a known thread, and no child in its own process. */
    private boolean isInnermost(int span) {
        Lane home = graph.laneOf(span);
        IntPredicate isLocal = child -> NetworkTraffic.sameProcess(graph.laneOf(child), home);
        return home != null && graph.tree().children(span).noneMatch(isLocal);
    }

    /** Ends an exchange with the last response on its connection that the chain's first thread can have read. */
    private void endWithLastRead(int exchange, WakeChain chain) {
        Connection connection = exchanges.connection(exchange);
        int response = transfers.lastArrivedBy(connection.responses(), chain.time());
        int waking = traffic.wakingResponse(chain);
        boolean read = response >= 0 && (response == waking || transfers.arrived(response) >= chain.woken());
        if (!read || transfers.onlyCloses(response) || transfers.sent(response) < exchanges.sent(exchange)) {
            return;
        }
        // An event loop that is busy for long may have given the connection to another request by then.
        boolean reused = transfers.arrived(waking) <= exchanges.answered(exchange)
                && exchanges.isAnswered(exchange)
                && response > exchanges.lastResponse(exchange);
        if (!reused && (response > exchanges.lastResponse(exchange) || exchanges.isMultiplexed(connection))) {
            exchanges.endWith(exchange, response);
        }
    }

    /**
     * Assigns to a span the unclaimed exchange of a process that best fits between two times; returns it, or -1. The
     * best is the one that is clearly the longest, or else the one that contains {@code response}. A short one must be
     * on the connection of that response, or on one of the {@code usual} connections.
     */
    private int claim(Lane thread, int span, long from, long to, int response, Set<Integer> usual) {
        int[] free = unclaimed.getOrDefault(thread.process(), new int[0]);
        int last = Sorted.floor(free.length, i -> exchanges.answered(free[i]), to);
        int[] candidates = IntStream.rangeClosed(Math.max(0, last - Thresholds.MAX_CANDIDATES), last)
                .map(i -> free[i])
                .filter(exchange -> isFree(exchange) && exchanges.sent(exchange) >= from)
                .toArray();
        int[] fitting = Sorted.by(candidates, exchange -> -length(exchange));
        boolean clearlyLongest = fitting.length == 1
                || (fitting.length > 1 && length(fitting[0]) >= Thresholds.MIN_LENGTH_RATIO * length(fitting[1]));
        int chosen = clearlyLongest
                ? fitting[0]
                : IntStream.of(fitting)
                        .filter(exchange -> exchanges.firstResponse(exchange) <= response
                                && response <= exchanges.lastResponse(exchange))
                        .findFirst()
                        .orElse(-1);
        // A stray short exchange says nothing of a long wait.
        if (chosen < 0
                || (Thresholds.MIN_LENGTH_RATIO * length(chosen) < to - from
                        && exchanges.connection(chosen) != traffic.connections.of(response)
                        && !usual.contains(exchanges.connection(chosen).index()))) {
            return -1;
        }
        exchanges.assign(chosen, span);
        doubtful.clear(chosen);
        return chosen;
    }

    private long length(int exchange) {
        return exchanges.answered(exchange) - exchanges.sent(exchange);
    }

    /** Matches the calls of a proxy that has no spans: each is for the same span as the call that it was serving. */
    private void matchThroughProxies() {
        PriorityQueue<Integer> pending = new PriorityQueue<>(
                Comparator.<Integer>comparingLong(this::length).thenComparing(Comparator.naturalOrder()));
        IntStream.range(0, exchanges.size())
                .filter(exchange -> exchanges.span(exchange) != Spans.NONE && proxy(exchange) != null)
                .forEach(pending::add);
        Map<Integer, Set<Integer>> usualByInbound = new HashMap<>();
        while (!pending.isEmpty()) {
            int inbound = pending.remove();
            Lane proxy = requireNonNull(proxy(inbound));
            long from = exchanges.delivered(inbound);
            long to = transfers.sent(exchanges.lastResponse(inbound));
            int response =
                    traffic.wakingResponse(new WakeChain(traffic.threads(proxy.host()), proxy, to, from).toOrigin());
            Set<Integer> usual =
                    usualByInbound.computeIfAbsent(exchanges.connection(inbound).index(), unused -> new HashSet<>());
            int outbound = claim(proxy, exchanges.span(inbound), from, to, response, usual);
            if (outbound >= 0) {
                usual.add(exchanges.connection(outbound).index());
                if (proxy(outbound) != null) {
                    pending.add(outbound);
                }
            }
        }
    }

    /** The thread that answered an exchange, if its process has no spans and makes calls of its own. */
    private @Nullable Lane proxy(int exchange) {
        Lane responder = traffic.sender(exchanges.lastResponse(exchange));
        return responder != null && unclaimed.containsKey(responder.process()) && !traffic.hasSpans(responder)
                ? responder
                : null;
    }
}
