package org.spanwake.engine.internal.infer.waits;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.cursors.IntObjectCursor;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.infer.network.Connection;
import org.spanwake.engine.internal.infer.network.Exchanges;
import org.spanwake.engine.internal.infer.network.Transfers;
import org.spanwake.engine.internal.model.spans.SpanTree;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Sorted;

/** Finds exchanges by the request that they were for, and by the thread that answered them. */
final class ExchangeIndex {

    final NetworkTraffic traffic;
    final Exchanges exchanges;
    final SendingSpans senders;
    private final Transfers transfers;
    private final SpanTree tree;

    /** The answered exchanges that have a span: by request, and then by their answers. */
    private final int[] byRequest;

    /** By a lane, the responses that its thread sent, in order of time. */
    private final IntObjectHashMap<int[]> responses = new IntObjectHashMap<>();

    private final IntColumn byResponse;

    ExchangeIndex(NetworkTraffic traffic) {
        this.traffic = traffic;
        senders = new SendingSpans(traffic);
        transfers = traffic.transfers;
        tree = traffic.graph.tree();
        exchanges = new ExchangeMatcher(traffic).match();
        int[] owned = IntStream.range(0, exchanges.size())
                .filter(one -> exchanges.span(one) != Spans.NONE && exchanges.isAnswered(one))
                .toArray();
        byRequest = Sorted.by(Sorted.by(owned, exchanges::answered), this::request);
        byResponse = IntColumn.filled(transfers.size(), -1);
        IntObjectHashMap<IntArrayList> lists = new IntObjectHashMap<>();
        traffic.connections.all().forEach(connection -> listResponses(connection, lists));
        exchanges.shared().forEach(exchange -> byResponse.set(exchanges.lastResponse(exchange), exchange));
        for (IntObjectCursor<IntArrayList> list : lists) {
            responses.put(list.key, Sorted.by(list.value.toArray(), transfers::sent));
        }
    }

    /**
     * A response belongs to the oldest exchange that ends with it, else to the oldest that begins with it, and else to
     * the last one that was sent before it.
     */
    private void listResponses(Connection connection, IntObjectHashMap<IntArrayList> lists) {
        giveToOldest(connection, exchanges::firstResponse);
        giveToOldest(connection, exchanges::lastResponse);
        for (int response = connection.responses().from();
                response < connection.responses().to();
                response++) {
            if (byResponse.get(response) < 0) {
                byResponse.set(response, exchanges.lastSentBy(connection, transfers.arrived(response)));
            }
            Lane sender = traffic.sender(response);
            if (sender != null && !transfers.onlyCloses(response)) {
                if (!lists.containsKey(sender.index())) {
                    lists.put(sender.index(), new IntArrayList());
                }
                lists.get(sender.index()).add(response);
            }
        }
    }

    private void giveToOldest(Connection connection, IntUnaryOperator response) {
        for (int exchange = exchanges.end(connection) - 1; exchange >= exchanges.first(connection); exchange--) {
            if (exchanges.isAnswered(exchange)) {
                byResponse.set(response.applyAsInt(exchange), exchange);
            }
        }
    }

    private int request(int exchange) {
        return tree.root(exchanges.span(exchange));
    }

    /** The exchange that a response is part of, or -1. */
    int exchangeOf(int response) {
        return response < 0 ? -1 : byResponse.get(response);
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

    /**
     * Of the wanted calls that a thread's process made for a span's request, the last to be answered between two times;
     * or -1.
     */
    int lastAnswered(int span, IntPredicate wanted, Lane thread, long after, long by) {
        int first = firstOf(span);
        int last = lastPlace(first, span, by);
        for (int place = last;
                place >= Math.max(first, last - Thresholds.CALLS_OF_A_REQUEST)
                        && exchanges.answered(byRequest[place]) > after;
                place--) {
            int exchange = byRequest[place];
            if (wanted.test(exchange) && NetworkTraffic.sameProcess(caller(exchange), thread)) {
                return exchange;
            }
        }
        return -1;
    }

    /** The first call that a thread's process made for a span's request from a time on, or -1. */
    int firstSent(int span, Lane thread, long from) {
        int first = lastPlace(firstOf(span), span, from) + 1;
        for (int place = first;
                place < Math.min(byRequest.length, first + Thresholds.CALLS_OF_A_REQUEST)
                        && request(byRequest[place]) == tree.root(span);
                place++) {
            if (exchanges.sent(byRequest[place]) >= from
                    && NetworkTraffic.sameProcess(caller(byRequest[place]), thread)) {
                return byRequest[place];
            }
        }
        return -1;
    }

    private int firstOf(int span) {
        return Sorted.floor(byRequest.length, i -> request(byRequest[i]), tree.root(span) - 1L) + 1;
    }

    private int lastPlace(int first, int span, long answeredBy) {
        int end = Sorted.floor(byRequest.length, i -> request(byRequest[i]), tree.root(span)) + 1;
        return first + Sorted.floor(end - first, i -> exchanges.answered(byRequest[first + i]), answeredBy);
    }

    /** All that a thread sent as a server, in order of time. */
    int[] responses(Lane thread) {
        return responses.getOrDefault(thread.index(), new int[0]);
    }

    /** The place among those of the last one before a time, or -1. */
    int responseBefore(int[] ofThread, long time) {
        return Sorted.floor(ofThread.length, i -> transfers.sent(ofThread[i]), time - 1);
    }
}
