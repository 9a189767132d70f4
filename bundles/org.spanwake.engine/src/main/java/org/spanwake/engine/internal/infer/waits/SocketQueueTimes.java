package org.spanwake.engine.internal.infer.waits;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.infer.network.Exchanges;
import org.spanwake.engine.internal.infer.network.Transfers;
import org.spanwake.engine.internal.model.kernel.Flow;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.Packets;
import org.spanwake.engine.internal.model.kernel.SocketReads;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Finds how long each request waited before its first span began: from its packet's arrival to the span's start. A
 * saturated server's spans look fast, because its requests queue in the socket.
 *
 * <p>The packet is found from the socket read before the span, or failing that from the response that the span sent.
 */
final class SocketQueueTimes {
    private static final long NOT_KNOWN = -1;

    /** The unread bytes of one flow. */
    private static final class Backlog {
        final Deque<long[]> timesAndBytes = new ArrayDeque<>();
        int nextSequence;
        boolean started;

        void arrive(Packets packets, int packet) {
            int end = packets.sequence(packet) + packets.length(packet);
            if (packets.opens(packet)) {
                timesAndBytes.clear();
                started = false;
            }
            int fresh = !packets.flow(packet).tcp() || !started
                    ? packets.payload(packet)
                    : Math.min(packets.payload(packet), end - nextSequence);
            if (fresh > 0) {
                timesAndBytes.add(new long[] {packets.time(packet), fresh});
                nextSequence = end;
                started = true;
            }
        }

        /** Returns when the first byte that was read had arrived. */
        long read(long bytes) {
            long arrival = timesAndBytes.isEmpty() ? NOT_KNOWN : timesAndBytes.element()[0];
            for (long left = bytes; left > 0 && !timesAndBytes.isEmpty(); ) {
                long[] head = timesAndBytes.element();
                long taken = Math.min(left, head[1]);
                left -= taken;
                head[1] -= taken;
                if (head[1] == 0) {
                    timesAndBytes.remove();
                }
            }
            return arrival;
        }
    }

    private final MergedGraph graph;
    private final NetworkTraffic traffic;
    private final Exchanges exchanges;
    /** By host and socket read, when the first byte that was read had arrived. */
    private final List<LongColumn> readArrivals;

    private final boolean anyReads;

    SocketQueueTimes(ExchangeIndex exchangeIndex) {
        traffic = exchangeIndex.traffic;
        exchanges = exchangeIndex.exchanges;
        graph = traffic.graph;
        readArrivals = graph.hosts().stream()
                .map(host -> arrivalsOfReads(host.kernel()))
                .toList();
        anyReads = readArrivals.stream().anyMatch(reads -> !reads.isEmpty());
    }

    /** Pairs reads with packets in order. Bytes from before the trace or from a gap in it make waits seem shorter. */
    private static LongColumn arrivalsOfReads(KernelHistory kernel) {
        SocketReads reads = kernel.evidence().socketReads();
        Packets packets = kernel.packets();
        Map<Flow, Backlog> backlogs = new HashMap<>();
        IntStream.range(0, reads.size())
                .mapToObj(read -> reads.socket(read).incoming())
                .filter(Objects::nonNull)
                .forEach(flow -> backlogs.computeIfAbsent(flow, f -> new Backlog()));
        LongColumn arrivals = new LongColumn();
        int packet = 0;
        for (int read = 0; read < reads.size(); read++) {
            for (; packet < packets.received() && packets.time(packet) <= reads.time(read); packet++) {
                Backlog backlog = backlogs.get(packets.flow(packet));
                if (backlog != null && !packets.isPassedOn(packet)) {
                    backlog.arrive(packets, packet);
                }
            }
            Flow flow = reads.socket(read).incoming();
            Backlog backlog = backlogs.get(flow);
            arrivals.add(NOT_KNOWN);
            if (flow != null && backlog != null) {
                long lastLoss = kernel.losses().lastEndBefore(reads.time(read));
                while (!backlog.timesAndBytes.isEmpty() && backlog.timesAndBytes.element()[0] <= lastLoss) {
                    backlog.timesAndBytes.remove();
                }
                arrivals.set(read, backlog.read(flow.tcp() ? reads.bytes(read) : 1));
            }
        }
        return arrivals;
    }

    /** For each span, the nanoseconds that it waited, or -1 if that is not known. */
    LongColumn ofAllSpans() {
        LongColumn arrivals = arrivalsFromResponses();
        LongColumn queued = new LongColumn();
        for (int span = 0; span < graph.spans().size(); span++) {
            long wait = anyReads ? waitFromRead(span) : NOT_KNOWN;
            if (wait == NOT_KNOWN && arrivals.get(span) != NOT_KNOWN) {
                wait = graph.spans().start(span) - arrivals.get(span);
            }
            queued.add(wait);
        }
        return queued;
    }

    /**
     * For the first span of each request in a process, when the last packet before that span arrived. This works
     * whichever threads polled, served and answered.
     */
    private LongColumn arrivalsFromResponses() {
        LongColumn arrivals = LongColumn.filled(graph.spans().size(), NOT_KNOWN);
        for (int exchange = 0; exchange < exchanges.size(); exchange++) {
            Lane responder = traffic.sender(exchanges.firstResponse(exchange));
            if (responder == null
                    || exchanges.isMultiplexed(exchanges.connection(exchange))
                    || traffic.transfers.opens(exchanges.firstRequest(exchange))) {
                continue;
            }
            int answering = traffic.spanOfResponse(exchanges.firstResponse(exchange));
            if (answering == Spans.NONE) {
                continue;
            }
            int span = traffic.outermostInProcess(answering, responder, Long.MIN_VALUE);
            long arrival = arrival(exchange, span, responder);
            if (arrival != NOT_KNOWN) {
                // If one span seems to answer two requests, the shorter wait is the more certain.
                arrivals.set(span, Math.max(arrival, arrivals.get(span)));
            }
        }
        return arrivals;
    }

    private long arrival(int exchange, int span, Lane responder) {
        Transfers transfers = traffic.transfers;
        long start = graph.spans().start(span);
        int lastArrived = transfers.lastArrivedBy(exchanges.connection(exchange).requests(), start);
        int request = Math.min(exchanges.lastRequest(exchange), lastArrived);
        boolean known = request >= exchanges.firstRequest(exchange)
                && !graph.spans().has(span, SpanFlag.NO_START)
                && !responder.host().kernel().losses().overlaps(transfers.arrived(request), start);
        return known ? transfers.arrived(request) : NOT_KNOWN;
    }

    /** A span's wait, if its thread read from a socket just before it, outside any span. */
    private long waitFromRead(int span) {
        Lane lane = graph.laneOf(span);
        if (lane == null || graph.spans().has(span, SpanFlag.NO_START)) {
            return NOT_KNOWN;
        }
        KernelHistory kernel = lane.host().kernel();
        SocketReads reads = kernel.evidence().socketReads();
        long start = graph.spans().start(span);
        int before = reads.hasAny(lane.thread().index()) ? lane.owners().entryAt(start - 1) : -1;
        if (before < 0 || lane.owners().first(before) != Spans.NONE) {
            return NOT_KNOWN;
        }
        int read = reads.between(lane.thread().index(), lane.owners().start(before), start)
                .filter(candidate -> reads.socket(candidate).outgoing != null)
                .max()
                .orElse(-1);
        long arrival =
                read < 0 ? NOT_KNOWN : readArrivals.get(lane.host().index()).get(read);
        if (arrival == NOT_KNOWN || kernel.losses().overlaps(arrival, start)) {
            return NOT_KNOWN;
        }
        // If the thread answered or slept after the read, it had read something else, such as an unsampled request.
        Timeline calls = lane.thread().calls();
        for (int entry = calls.entryAt(reads.time(read)); entry < calls.size() && calls.start(entry) < start; entry++) {
            String name = kernel.callName(lane.thread(), entry);
            if (Thresholds.ANSWERING_CALLS.matcher(name).matches()
                    && kernel.callFile(lane.thread(), entry).isEmpty()) {
                return NOT_KNOWN;
            }
        }
        return start - arrival;
    }
}
