package org.spanwake.engine.internal.infer.waits;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** Tells for which span a thread sent something, also where that thread has no span of its own. */
final class SendingSpans {
    private final NetworkTraffic traffic;
    private final Spans spans;

    SendingSpans(NetworkTraffic traffic) {
        this.traffic = traffic;
        this.spans = traffic.graph.spans();
    }

    /** The span that was current on the sending thread, or {@link Spans#NONE}. */
    int owner(int transfer) {
        Lane sender = traffic.sender(transfer);
        return sender == null ? Spans.NONE : sender.owners().valueAt(traffic.transfers.sent(transfer));
    }

    /** The owner, or else the one request that the sender and its wakers have worked for since they were woken. */
    int spanOfRequest(int transfer) {
        return find(transfer, false);
    }

    /** A server often writes its response just after the span's end, so the last span on the sender counts. */
    int spanOfResponse(int transfer) {
        return find(transfer, true);
    }

    private int find(int transfer, boolean lastWins) {
        Lane sender = traffic.sender(transfer);
        int owner = owner(transfer);
        if (sender == null
                || owner != Spans.NONE
                || !traffic.threads(sender.host()).hasSpans(sender.thread().process())) {
            return owner;
        }
        HostThreads threads = traffic.threads(sender.host());
        WakeChain chain = new WakeChain(threads, sender, traffic.transfers.sent(transfer), Long.MIN_VALUE);
        do {
            Timeline owners = chain.lane().owners();
            int entry = owners.entryAt(chain.time());
            if (owners.first(entry) != Spans.NONE) {
                return owners.first(entry);
            } else if (entry > 0 && owners.start(entry) > chain.woken() && owners.first(entry - 1) != Spans.NONE) {
                int last = owners.first(entry - 1);
                return lastWins || !threads.hasOtherRequest(chain.lane(), last, chain.woken(), chain.time())
                        ? last
                        : Spans.NONE;
            }
        } while (chain.back() && NetworkTraffic.sameProcess(chain.lane(), sender));
        return Spans.NONE;
    }

    /** Whether a span was open from one time to another. */
    boolean contains(int span, long from, long to) {
        return spans.start(span) <= from && to <= spans.end(span);
    }
}
