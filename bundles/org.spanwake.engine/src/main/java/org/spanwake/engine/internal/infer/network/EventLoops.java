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
    public static BitSet of(Host host, Transfers transfers, Connections connections) {
        BitSet loops = new BitSet();
        if (host.kernel().packets().received() > 0) {
            host.kernel()
                    .threads()
                    .forEach(thread -> loops.set(thread.index(), isLoop(host, thread, transfers, connections)));
        }
        return loops;
    }

    /**
     * A thread that has one conversation at a time is woken only by the response to its last request, or by a request
     * when it has answered the one before.
     */
    private static boolean isLoop(Host host, KernelThread thread, Transfers transfers, Connections connections) {
        Timeline states = thread.states();
        Timeline owners = host.owners().of(thread.index());
        int signs = 0;
        int lastRequest = -1;
        long lastResponse = Long.MIN_VALUE;
        int lastAsked = -1;
        for (int entry = 0; entry < states.size() && signs < Thresholds.EVENT_LOOP_SIGNS; entry++) {
            if (thread.activity(entry) != Activity.WOKEN_BY_PACKET) {
                continue;
            }
            int transfer = transfers.of(host, states.first(entry));
            Connection connection = connections.of(transfer);
            if (connection == null
                    || transfers.onlyCloses(transfer)
                    || owners.valueAt(states.start(entry)) != Spans.NONE) {
                continue;
            } else if (connections.isRequest(transfer)) {
                signs += isStillOpen(lastRequest, connection, states.end(entry), transfers, connections) ? 1 : 0;
                lastRequest = transfer;
                continue;
            }
            int asked = transfers.lastSentBy(connection.requests(), states.end(entry));
            int asker = asked < 0 ? -1 : transfers.sender(asked);
            boolean overlaps = asked >= 0 && asked != lastAsked && transfers.sent(asked) < lastResponse;
            signs += overlaps || (asker >= 0 && asker != thread.index()) ? 1 : 0;
            lastResponse = states.end(entry);
            lastAsked = asked;
        }
        return signs >= Thresholds.EVENT_LOOP_SIGNS;
    }

    /** Whether a request on another connection than the given one had its first response only after a time. */
    private static boolean isStillOpen(
            int request, Connection other, long time, Transfers transfers, Connections connections) {
        Connection connection = connections.of(request);
        if (connection == null || connection == other) {
            return false;
        }
        int next = Math.max(
                connection.responses().from(),
                transfers.lastSentBy(connection.responses(), transfers.arrived(request)) + 1);
        return next < connection.responses().to() && transfers.sent(next) > time && !transfers.onlyCloses(next);
    }
}
