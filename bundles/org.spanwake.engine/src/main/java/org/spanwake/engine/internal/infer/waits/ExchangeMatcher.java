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
import org.spanwake.engine.internal.store.Sorted;

/**
 * Decides which span each exchange was for. The evidence, from the strongest: the span that was current on the sender;
 * the span that woke the sender; the response that led to a span's end; and a fit in time.
 */
final class ExchangeMatcher {

    private final NetworkTraffic traffic;
    private final MergedGraph graph;
    private final Spans spans;
    private final Transfers transfers;
    private final SendingSpans senders;
    private final Exchanges exchanges;
    private final IntIntHashMap lastBySpan = new IntIntHashMap();

    /** By process, the answered exchanges that it sent for no known span, in the order of their answers. */
    private final Map<KernelProcess, int[]> unclaimed = new HashMap<>();

    /**
     * Those that only a wake-up ties to their span, while it has another under way. Either may be another request's.
     */
    private final BitSet doubtful = new BitSet();

    ExchangeMatcher(NetworkTraffic traffic) {
        this.traffic = traffic;
        graph = traffic.graph;
        spans = graph.spans();
        transfers = traffic.transfers;
        senders = new SendingSpans(traffic);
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
                .limit(Thresholds.CALLS_FOR_A_SPAN)
                .filter(child -> senders.contains(child, sent, answered)
                        && NetworkTraffic.sameProcess(graph.laneOf(child), sender))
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
        SpanWakeups resumptions = new SpanWakeups(traffic, exchanges);
        int[] innermost = IntStream.range(0, spans.size())
                .filter(span -> spans.isWhole(span) && isInnermost(span))
                .toArray();
        for (int span : Sorted.by(innermost, spans::duration)) {
            WakeChain chain = resumptions.of(span);
            if (chain != null && traffic.wakingResponse(chain.toOrigin()) >= 0) {
                matchWoken(span, chain);
            } else if (chain != null && !lastBySpan.containsKey(span)) {
                int response = resumptions.readWhileAwake(requireNonNull(resumptions.of(span)));
                if (response >= 0) {
                    share(span, response, true);
                }
            }
        }
    }

    /** For a span whose chain of wake-ups began with a response. */
    private void matchWoken(int span, WakeChain chain) {
        int response = traffic.wakingResponse(chain);
        int exchange = lastBySpan.getOrDefault(span, -1);
        if (exchange < 0 || doubtful.get(exchange) || exchanges.span(exchange) != span) {
            boolean multiplexed = exchanges.isMultiplexed(requireNonNull(traffic.connections.of(response)));
            exchange = multiplexed
                    ? -1
                    : claim(chain.lane(), span, spans.start(span), spans.end(span), response, Set.of());
            exchange = exchange >= 0 ? exchange : share(span, response, multiplexed);
        }
        if (exchange >= 0) {
            endInTurn(exchange, chain);
        }
    }

    /**
     * The request that a response answers may have gone out with others: with the first that the span's trace sent on
     * that connection during the span, or, if it is known to be multiplexed, with the first of all. Returns the new
     * exchange, or -1.
     */
    private int share(int span, int response, boolean multiplexed) {
        Connection connection = requireNonNull(traffic.connections.of(response));
        int first = Math.max(exchanges.first(connection), exchanges.lastSentBy(connection, spans.start(span)) + 1);
        int last = Math.min(
                first + Thresholds.CALLS_FOR_A_SPAN, exchanges.lastSentBy(connection, transfers.sent(response)));
        int other = IntStream.rangeClosed(first, last)
                .filter(one -> exchanges.span(one) != Spans.NONE && spans.sameTrace(exchanges.span(one), span))
                .findFirst()
                .orElse(multiplexed && first <= last ? first : -1);
        return other < 0 ? -1 : exchanges.share(other, span, response);
    }

    /** Whether a span has a known thread, and no child in its own process. */
    private boolean isInnermost(int span) {
        Lane home = graph.laneOf(span);
        return home != null
                && graph.tree()
                        .children(span)
                        .noneMatch(child -> NetworkTraffic.sameProcess(graph.laneOf(child), home));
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
     * longest, or else the one that a given response belongs to. A short one must be on the connection of that
     * response, or on one of the {@code usual} ones. Returns it, or -1.
     */
    private int claim(Lane thread, int span, long from, long to, int response, Set<Integer> usual) {
        int[] free = unclaimed.getOrDefault(thread.thread().process(), new int[0]);
        int last = Sorted.floor(free.length, i -> exchanges.answered(free[i]), to);
        int[] fitting = Sorted.by(
                IntStream.rangeClosed(Math.max(0, last - Thresholds.CALLS_FOR_A_SPAN), last)
                        .map(i -> free[i])
                        .filter(exchange -> isFree(exchange) && exchanges.sent(exchange) >= from)
                        .toArray(),
                exchange -> -length(exchange));
        int chosen = fitting.length == 1
                        || (fitting.length > 1 && length(fitting[0]) >= Thresholds.CLEAR_LEAD * length(fitting[1]))
                ? fitting[0]
                : IntStream.of(fitting)
                        .filter(exchange -> exchanges.firstResponse(exchange) <= response
                                && response <= exchanges.lastResponse(exchange))
                        .findFirst()
                        .orElse(-1);
        // A stray short exchange says nothing of a long wait.
        if (chosen < 0
                || (Thresholds.CLEAR_LEAD * length(chosen) < to - from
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

    /** A server with no spans that passes a request on does so for the same span. */
    private void matchThroughProxies() {
        PriorityQueue<Integer> pending = new PriorityQueue<>(
                Comparator.<Integer>comparingLong(this::length).thenComparing(Comparator.naturalOrder()));
        IntStream.range(0, exchanges.size())
                .filter(exchange -> exchanges.span(exchange) != Spans.NONE && proxy(exchange) != null)
                .forEach(pending::add);
        Map<Integer, Set<Integer>> onward = new HashMap<>();
        while (!pending.isEmpty()) {
            int inbound = pending.remove();
            Lane proxy = requireNonNull(proxy(inbound));
            long from = exchanges.delivered(inbound);
            long to = transfers.sent(exchanges.lastResponse(inbound));
            int response =
                    traffic.wakingResponse(new WakeChain(traffic.threads(proxy.host()), proxy, to, from).toOrigin());
            Set<Integer> usual =
                    onward.computeIfAbsent(exchanges.connection(inbound).index(), unused -> new HashSet<>());
            int outbound = claim(proxy, exchanges.span(inbound), from, to, response, usual);
            if (outbound >= 0) {
                usual.add(exchanges.connection(outbound).index());
            }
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
