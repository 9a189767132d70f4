package org.spanwake.engine.internal.infer.network;

import java.util.BitSet;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** Finds the threads that wait on several conversations at once: selectors, pollers, event loops and proxies. */
public final class EventLoops {
    private EventLoops() {}

    /** The indexes of a host's threads that are event loops. */
    public static BitSet of(Host host, Spans spans, Transfers transfers, Connections connections) {
        BitSet loops = new BitSet();
        if (host.kernel().packets().received() > 0) {
            for (KernelThread thread : host.kernel().threads()) {
                loops.set(thread.index(), isLoop(host, thread, spans, transfers, connections));
            }
        }
        return loops;
    }

    /**
     * Looks for wake-ups that show overlapping conversations. A thread that has one conversation at a time is woken
     * only by the response to its last request, or by a request after it has answered the one before. Requests
     * that arrive while a loop is busy wake nobody, so the spans of a thread that reads requests count too.
     */
    private static boolean isLoop(
            Host host, KernelThread thread, Spans spans, Transfers transfers, Connections connections) {
        Timeline states = thread.states();
        Timeline owners = host.owners().of(thread.index());
        int signs = 0;
        int lastIncoming = -1;
        long lastResponse = Long.MIN_VALUE;
        int lastOutgoing = -1;
        for (int entry = 0; entry < states.size() && signs < Thresholds.EVENT_LOOP_SIGNS; entry++) {
            if (thread.activity(entry) != Activity.WOKEN_BY_PACKET) {
                continue;
            }
            int transfer = transfers.of(host, WakingPacket.of(host.kernel(), thread, entry));
            Connection connection = connections.of(transfer);
            if (connection == null
                    || transfers.onlyCloses(transfer)
                    || owners.valueAt(states.start(entry)) != Spans.NONE) {
                continue;
            } else if (connections.isRequest(transfer)) {
                signs += isStillOpen(lastIncoming, connection, states.end(entry), transfers, connections) ? 1 : 0;
                lastIncoming = transfer;
                continue;
            }
            int outgoing = transfers.lastSentBy(connection.requests(), states.end(entry));
            int sender = outgoing < 0 ? -1 : transfers.sender(outgoing);
            boolean overlaps = outgoing >= 0 && outgoing != lastOutgoing && transfers.sent(outgoing) < lastResponse;
            signs += overlaps || (sender >= 0 && sender != thread.index()) ? 1 : 0;
            lastResponse = states.end(entry);
            lastOutgoing = outgoing;
        }
        return signs >= Thresholds.EVENT_LOOP_SIGNS || (lastIncoming >= 0 && interleaves(owners, thread, spans));
    }

    /** Whether a thread goes back to spans that it started, after it has worked for another request. */
    private static boolean interleaves(Timeline owners, KernelThread thread, Spans spans) {
        int signs = 0;
        int previous = -1;
        for (int entry = 0; entry < owners.size() && signs < Thresholds.EVENT_LOOP_SIGNS; entry++) {
            int span = owners.first(entry);
            if (span == Spans.NONE) {
                continue;
            }
            boolean goesBack = previous >= 0
                    && spans.thread(span) == thread.index()
                    && spans.start(span) < owners.start(previous)
                    && !spans.sameTrace(span, owners.first(previous));
            signs += goesBack ? 1 : 0;
            previous = entry;
        }
        return signs >= Thresholds.EVENT_LOOP_SIGNS;
    }

    /** Whether a request is on a connection other than {@code other}, and was first answered only after a time. */
    private static boolean isStillOpen(
            int request, Connection other, long time, Transfers transfers, Connections connections) {
        Connection connection = connections.of(request);
        if (connection == null || connection == other) {
            return false;
        }
        Transfers.Direction responses = connection.responses();
        int next = Math.max(responses.from(), transfers.lastSentBy(responses, transfers.arrived(request)) + 1);
        return next < responses.to() && transfers.sent(next) > time && !transfers.onlyCloses(next);
    }
}
