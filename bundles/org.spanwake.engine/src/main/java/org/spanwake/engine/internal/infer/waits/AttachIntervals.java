package org.spanwake.engine.internal.infer.waits;

import java.util.BitSet;
import java.util.PrimitiveIterator;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Groups;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Timeline;

/** Lists the intervals in which attach events made a span current on a host's threads, by request and end time. */
final class AttachIntervals {
    private final MergedGraph graph;
    private final Host host;
    private final IntColumn threads = new IntColumn();
    private final IntColumn entries = new IntColumn();
    private final Groups byRequest;
    private final BitSet virtualRequests = new BitSet();

    AttachIntervals(MergedGraph graph, Host host) {
        this.graph = graph;
        this.host = host;
        for (int thread = 0; thread < host.kernel().threads().size(); thread++) {
            Timeline owners = host.owners().of(thread);
            for (int entry = 0; host.owners().attaches(thread) && entry < owners.size(); entry++) {
                if (owners.first(entry) != Spans.NONE) {
                    threads.add(thread);
                    entries.add(entry);
                }
            }
        }
        byRequest = new Groups(threads.size(), graph.spans().size(), this::request, this::to);
        host.owners().spansOnVirtualThreads().map(graph.tree()::root).forEach(virtualRequests::set);
    }

    /** The intervals of a span's request that had ended by a time, the latest first. */
    PrimitiveIterator.OfInt endedBy(int span, long time) {
        int request = graph.tree().root(span);
        int first = byRequest.start(request);
        return new PrimitiveIterator.OfInt() {
            private int place = byRequest.floor(request, AttachIntervals.this::to, time);

            @Override
            public boolean hasNext() {
                return place >= first;
            }

            @Override
            public int nextInt() {
                return byRequest.item(place--);
            }
        };
    }

    /** Whether a span's request ran partly on virtual threads, for which there are no intervals. */
    boolean areIncomplete(int span) {
        return virtualRequests.get(graph.tree().root(span));
    }

    private int request(int interval) {
        return graph.tree().root(span(interval));
    }

    private Timeline owners(int interval) {
        return host.owners().of(threads.get(interval));
    }

    Lane lane(int interval) {
        return graph.lane(host, threads.get(interval));
    }

    int span(int interval) {
        return owners(interval).first(entries.get(interval));
    }

    long from(int interval) {
        return owners(interval).start(entries.get(interval));
    }

    long to(int interval) {
        return owners(interval).end(entries.get(interval));
    }
}
