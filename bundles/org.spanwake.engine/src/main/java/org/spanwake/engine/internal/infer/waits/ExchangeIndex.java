package org.spanwake.engine.internal.infer.waits;

import com.carrotsearch.hppc.IntArrayList;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.infer.network.Connection;
import org.spanwake.engine.internal.infer.network.Exchanges;
import org.spanwake.engine.internal.infer.network.Transfers;
import org.spanwake.engine.internal.model.spans.SpanTree;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Groups;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Sorted;

/** Finds exchanges by the request that they were for, and by the thread that answered them. */
final class ExchangeIndex {
    final NetworkTraffic traffic;
    final Exchanges exchanges;
    private final Transfers transfers;
    private final SpanTree tree;

    /** The answered exchanges that have a span, sorted by request and then by the time of the answer. */
    private final Groups byRequest;

    /** The responses that each thread sent, in order of time. */
    private final Map<Lane, int[]> responses = new IdentityHashMap<>();

    private final IntColumn exchangeByResponse;

    ExchangeIndex(NetworkTraffic traffic) {
        this.traffic = traffic;
        transfers = traffic.transfers;
        tree = traffic.graph.tree();
        exchanges = new ExchangeMatcher(traffic).match();
        byRequest = new Groups(
                exchanges.size(),
                traffic.graph.spans().size(),
                exchange -> exchanges.isAnswered(exchange) ? requestOf(exchange) : Spans.NONE,
                exchanges::answered);
        exchangeByResponse = IntColumn.filled(transfers.size(), -1);
        Map<Lane, IntArrayList> lists = new IdentityHashMap<>();
        traffic.connections.all().forEach(connection -> listResponses(connection, lists));
        exchanges.shared().forEach(exchange -> exchangeByResponse.set(exchanges.lastResponse(exchange), exchange));
        lists.forEach((thread, sent) -> responses.put(thread, Sorted.by(sent.toArray(), transfers::sent)));
    }

    /**
     * Lists a connection's responses by sender, and assigns each to an exchange: the oldest that ends with it, else the
     * oldest that begins with it, else the last that was sent before it.
     */
    private void listResponses(Connection connection, Map<Lane, IntArrayList> lists) {
        giveToOldest(connection, exchanges::firstResponse);
        giveToOldest(connection, exchanges::lastResponse);
        Transfers.Direction direction = connection.responses();
        for (int response = direction.from(); response < direction.to(); response++) {
            if (exchangeByResponse.get(response) < 0) {
                exchangeByResponse.set(response, exchanges.lastSentBy(connection, transfers.arrived(response)));
            }
            Lane sender = traffic.sender(response);
            if (sender != null && !transfers.onlyCloses(response)) {
                lists.computeIfAbsent(sender, unused -> new IntArrayList()).add(response);
            }
        }
    }

    private void giveToOldest(Connection connection, IntUnaryOperator response) {
        for (int exchange = exchanges.end(connection) - 1; exchange >= exchanges.first(connection); exchange--) {
            if (exchanges.isAnswered(exchange)) {
                exchangeByResponse.set(response.applyAsInt(exchange), exchange);
            }
        }
    }

    /** The root span of the request that an exchange was for, or {@link Spans#NONE}. */
    int requestOf(int exchange) {
        return exchanges.span(exchange) == Spans.NONE ? Spans.NONE : tree.root(exchanges.span(exchange));
    }

    /** The exchange that a response is part of, or -1. */
    int exchangeOf(int response) {
        return response < 0 ? -1 : exchangeByResponse.get(response);
    }

    /** The span that an exchange was for; {@link Spans#NONE} for -1 too. */
    int spanOf(int exchange) {
        return exchange < 0 ? Spans.NONE : exchanges.span(exchange);
    }

    /** The thread that sent an exchange's request, or null. */
    @Nullable
    Lane caller(int exchange) {
        return traffic.sender(exchanges.firstRequest(exchange));
    }

    /** The last wanted call that a thread's process made for a span's request, answered between two times; or -1. */
    int lastAnswered(int span, IntPredicate wanted, Lane thread, long after, long by) {
        int first = byRequest.start(tree.root(span));
        int last = byRequest.floor(tree.root(span), exchanges::answered, by);
        for (int place = last; place >= Math.max(first, last - Thresholds.MAX_REQUEST_CALLS); place--) {
            int exchange = byRequest.item(place);
            if (exchanges.answered(exchange) <= after) {
                break;
            } else if (wanted.test(exchange) && NetworkTraffic.sameProcess(caller(exchange), thread)) {
                return exchange;
            }
        }
        return -1;
    }

    /** The first call that a thread's process made for a span's request from a time on, or -1. */
    int firstSent(int span, Lane thread, long from) {
        int first = byRequest.floor(tree.root(span), exchanges::answered, from) + 1;
        int end = Math.min(byRequest.end(tree.root(span)), first + Thresholds.MAX_REQUEST_CALLS);
        for (int place = first; place < end; place++) {
            int exchange = byRequest.item(place);
            if (exchanges.sent(exchange) >= from && NetworkTraffic.sameProcess(caller(exchange), thread)) {
                return exchange;
            }
        }
        return -1;
    }

    /** The responses that a thread sent, in order of time. */
    int[] responses(Lane thread) {
        return responses.getOrDefault(thread, new int[0]);
    }

    /** The index in a thread's {@link #responses} of the last one that was sent before a time, or -1. */
    int responseBefore(int[] ofThread, long time) {
        return Sorted.floor(ofThread.length, i -> transfers.sent(ofThread[i]), time - 1);
    }
}
