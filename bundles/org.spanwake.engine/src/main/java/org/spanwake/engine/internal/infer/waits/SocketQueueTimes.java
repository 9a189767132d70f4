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
import org.spanwake.engine.internal.model.kernel.Flow;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.Packets;
import org.spanwake.engine.internal.model.kernel.SocketReads;
import org.spanwake.engine.internal.model.spans.SpanFlag;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Timeline;

/**
 * How long a request waited before its first span on a thread: from the arrival of its packet to the span's start. A
 * saturated server's spans look fast, because its queue is the socket's.
 */
final class SocketQueueTimes {
    static final long NOT_KNOWN = -1;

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
    private final List<LongColumn> byHost;

    private final LongColumn byResponse;
    private final boolean anyReads;

    /** See {@link RequestArrivals} for the second. */
    SocketQueueTimes(MergedGraph graph, LongColumn byResponse) {
        this.byResponse = byResponse;
        this.graph = graph;
        this.byHost = graph.hosts().stream().map(host -> ofReads(host.kernel())).toList();
        anyReads = byHost.stream().anyMatch(reads -> !reads.isEmpty());
    }

    /**
     * Pairs reads with packets, first in, first out. Bytes from before the trace or a loss make the waits seem shorter.
     */
    private static LongColumn ofReads(KernelHistory kernel) {
        SocketReads reads = kernel.evidence().socketReads();
        Packets packets = kernel.packets();
        Map<Flow, Backlog> backlogs = new HashMap<>();
        IntStream.range(0, reads.size())
                .mapToObj(read -> reads.socket(read).incoming)
                .filter(Objects::nonNull)
                .forEach(flow -> backlogs.computeIfAbsent(flow, f -> new Backlog()));
        LongColumn arrivals = new LongColumn();
        int packet = 0;
        for (int read = 0; read < reads.size(); read++) {
            for (; packet < packets.received() && packets.time(packet) <= reads.time(read); packet++) {
                Backlog backlog = backlogs.get(packets.flow(packet));
                if (backlog != null) {
                    backlog.arrive(packets, packet);
                }
            }
            Flow flow = reads.socket(read).incoming;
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

    /** For each span, the nanoseconds that it waited or {@link #NOT_KNOWN}. */
    LongColumn ofAllSpans() {
        LongColumn queued = new LongColumn();
        for (int span = 0; span < graph.spans().size(); span++) {
            queued.add(queuedBefore(span));
        }
        return queued;
    }

    private long queuedBefore(int span) {
        long byRead = anyReads ? byRead(span) : NOT_KNOWN;
        return byRead != NOT_KNOWN || byResponse.get(span) == NOT_KNOWN
                ? byRead
                : graph.spans().start(span) - byResponse.get(span);
    }

    /** Known only if the span's thread read from a socket just before, outside any span. */
    private long byRead(int span) {
        Lane home = graph.laneOf(span);
        Lane lane = home != null
                        && home.host()
                                .kernel()
                                .evidence()
                                .socketReads()
                                .hasAny(home.thread().index())
                ? home
                : null;
        long start = graph.spans().start(span);
        int before = lane == null ? -1 : lane.owners().entryAt(start - 1);
        if (lane == null
                || lane.owners().first(before) != Spans.NONE
                || graph.spans().has(span, SpanFlag.NO_START)) {
            return NOT_KNOWN;
        }
        KernelHistory kernel = lane.host().kernel();
        SocketReads reads = kernel.evidence().socketReads();
        int read = reads.between(lane.thread().index(), lane.owners().start(before), start)
                .filter(candidate -> reads.socket(candidate).incoming != null)
                .max()
                .orElse(-1);
        long arrival = read < 0 ? NOT_KNOWN : byHost.get(lane.host().index()).get(read);
        if (arrival == NOT_KNOWN || kernel.losses().overlaps(arrival, start)) {
            return NOT_KNOWN;
        }
        // If the thread answered or slept after the read, what it read was something else, such as an unsampled
        // request.
        Timeline calls = lane.thread().calls();
        for (int entry = calls.entryAt(reads.time(read)); entry < calls.size() && calls.start(entry) < start; entry++) {
            if (Thresholds.ANSWERING_CALLS
                            .matcher(kernel.callName(lane.thread(), entry))
                            .matches()
                    && kernel.callFile(lane.thread(), entry).isEmpty()) {
                return NOT_KNOWN;
            }
        }
        return start - arrival;
    }
}
