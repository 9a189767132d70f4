package org.spanwake.engine.internal.infer.network;

import static java.util.Objects.requireNonNull;

import java.util.BitSet;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Sorted;

/**
 * Splits connections into exchanges: a request, and the response that follows it. A connection's exchanges have
 * consecutive numbers, in order of time.
 *
 * <p>On a multiplexed connection, as with HTTP/2 or a pipelining client, packets do not say which response is for which
 * request. An exchange there begins with all the responses before the next request, and {@link #endWith} corrects that.
 * One packet may also hold several requests, and {@link #addShared} adds an exchange for each further one. Those come
 * after the exchanges of all connections.
 */
public final class Exchanges {
    private final Transfers transfers;
    private final Connections connections;
    private final IntColumn firstRequests = new IntColumn();
    private final IntColumn lastRequests = new IntColumn();
    private final IntColumn firstResponses = new IntColumn();
    private final IntColumn lastResponses = new IntColumn();
    private final IntColumn spans = new IntColumn();
    private final int[] firstOfConnection;
    private final BitSet multiplexed = new BitSet();

    /** {@code spanOfTransfer} gives the span that a request was sent for, or {@link Spans#NONE}. */
    public Exchanges(Transfers transfers, Connections connections, Spans allSpans, IntUnaryOperator spanOfTransfer) {
        this.transfers = transfers;
        this.connections = connections;
        firstOfConnection = new int[connections.all().size() + 1];
        for (Connection connection : connections.all()) {
            split(connection, allSpans, spanOfTransfer);
            firstOfConnection[connection.index() + 1] = size();
        }
    }

    private void split(Connection connection, Spans allSpans, IntUnaryOperator spanOfTransfer) {
        int response = connection.responses().from();
        int unanswered = size();
        Transfers.Direction requests = connection.requests();
        for (int request = requests.from(); request < requests.to(); request++) {
            if (transfers.onlyCloses(request)) {
                continue;
            }
            int later = firstAfter(connection, response, transfers.sent(request));
            unanswered = answer(unanswered, response, later) ? size() : unanswered;
            response = later;
            int span = spanOfTransfer.applyAsInt(request);
            int last = size() - 1;
            if (last >= unanswered && span(last) == span && !transfers.opens(lastRequest(last))) {
                lastRequests.set(last, request);
                continue;
            } else if (last >= unanswered
                    && span != Spans.NONE
                    && span(last) != Spans.NONE
                    && !allSpans.sameTrace(span, span(last))) {
                multiplexed.set(connection.index());
            }
            add(request, -1, span);
        }
        answer(unanswered, response, connection.responses().to());
    }

    private void add(int request, int response, int span) {
        firstRequests.add(request);
        lastRequests.add(request);
        firstResponses.add(response);
        lastResponses.add(response);
        spans.add(span);
    }

    private int firstAfter(Connection connection, int response, long time) {
        int later = response;
        while (later < connection.responses().to() && transfers.arrived(later) <= time) {
            later++;
        }
        return later;
    }

    /** Gives a range of responses to all exchanges from {@code unanswered} on. Returns false if they hold no data. */
    private boolean answer(int unanswered, int from, int to) {
        int last = to - 1;
        while (last >= from && transfers.onlyCloses(last)) {
            last--;
        }
        for (int exchange = unanswered; last >= from && exchange < size(); exchange++) {
            firstResponses.set(exchange, from);
            lastResponses.set(exchange, last);
        }
        return last >= from;
    }

    /** Notes the span that an exchange was for. */
    public void assign(int exchange, int span) {
        spans.set(exchange, span);
    }

    /** Notes the response that ended an exchange. If a later request precedes it, the connection is multiplexed. */
    public void endWith(int exchange, int response) {
        if (exchange + 1 < end(connection(exchange))
                && sent(exchange + 1) < transfers.sent(response)
                && span(exchange + 1) != span(exchange)) {
            multiplexed.set(connection(exchange).index());
        }
        firstResponses.set(exchange, isAnswered(exchange) ? Math.min(response, firstResponse(exchange)) : response);
        lastResponses.set(exchange, response);
    }

    /** Adds and returns an exchange whose request was sent in the same transfer as that of {@code other}. */
    public int addShared(int other, int span, int response) {
        multiplexed.set(connection(other).index());
        add(lastRequest(other), response, span);
        return size() - 1;
    }

    /** The exchanges that {@link #addShared} added. */
    public IntStream shared() {
        return IntStream.range(firstOfConnection[firstOfConnection.length - 1], size());
    }

    public int size() {
        return spans.size();
    }

    public int first(Connection connection) {
        return firstOfConnection[connection.index()];
    }

    /** One past the number of a connection's last exchange. */
    public int end(Connection connection) {
        return firstOfConnection[connection.index() + 1];
    }

    /** A connection's last exchange that had begun by a time, or -1. */
    public int lastSentBy(Connection connection, long time) {
        int first = first(connection);
        int place = Sorted.floor(end(connection) - first, i -> sent(first + i), time);
        return place < 0 ? -1 : first + place;
    }

    public boolean isMultiplexed(Connection connection) {
        return multiplexed.get(connection.index());
    }

    public Connection connection(int exchange) {
        return requireNonNull(connections.of(firstRequest(exchange)));
    }

    /** The span that an exchange was for, or {@link Spans#NONE}. */
    public int span(int exchange) {
        return spans.get(exchange);
    }

    public int firstRequest(int exchange) {
        return firstRequests.get(exchange);
    }

    public int lastRequest(int exchange) {
        return lastRequests.get(exchange);
    }

    public boolean isAnswered(int exchange) {
        return lastResponse(exchange) >= 0;
    }

    /** The transfer that began the response. Requires {@link #isAnswered}. */
    public int firstResponse(int exchange) {
        return firstResponses.get(exchange);
    }

    /** The transfer that ended the response, or -1 if there is none. */
    public int lastResponse(int exchange) {
        return lastResponses.get(exchange);
    }

    /** When the client began to send the request. */
    public long sent(int exchange) {
        return transfers.sent(firstRequest(exchange));
    }

    /** When the server had the whole request. */
    public long delivered(int exchange) {
        return transfers.arrived(lastRequest(exchange));
    }

    /** When the client had the whole response; {@link Long#MAX_VALUE} if it never had. */
    public long answered(int exchange) {
        return isAnswered(exchange) ? transfers.arrived(lastResponse(exchange)) : Long.MAX_VALUE;
    }
}
