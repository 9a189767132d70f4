package org.spanwake.engine.internal.infer.waits;

import java.util.BitSet;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

/** Lists the intervals in which attach events made a span current on a host's threads, by request and end time. */
final class AttachIntervals {
    private final MergedGraph graph;
    private final Host host;
    private final IntColumn threads = new IntColumn();
    private final IntColumn entries = new IntColumn();
    private final int[] inOrder;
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
        inOrder = Sorted.by(Sorted.by(IntStream.range(0, threads.size()).toArray(), this::to), this::request);
        host.owners().spansOnVirtualThreads().map(graph.tree()::root).forEach(virtualRequests::set);
    }

    /** The intervals of a span's request that had ended by a time, the latest first. */
    PrimitiveIterator.OfInt endedBy(int span, long time) {
        int request = graph.tree().root(span);
        int first = Sorted.floor(inOrder.length, i -> request(inOrder[i]), request - 1L) + 1;
        int end = Sorted.floor(inOrder.length, i -> request(inOrder[i]), request) + 1;
        int count = Sorted.floor(end - first, i -> to(inOrder[first + i]), time) + 1;
        int last = first + count - 1;
        return IntStream.range(0, count).map(i -> inOrder[last - i]).iterator();
    }

    /** Whether a span's request ran partly on virtual threads, for which there are no intervals. */
    boolean areIncomplete(int span) {
        return virtualRequests.get(graph.tree().root(span));
    }

    private int request(int interval) {
        return graph.tree().root(span(interval));
    }

    Lane lane(int interval) {
        return graph.lane(host, threads.get(interval));
    }

    int span(int interval) {
        return lane(interval).owners().first(entries.get(interval));
    }

    long from(int interval) {
        return lane(interval).owners().start(entries.get(interval));
    }

    long to(int interval) {
        return lane(interval).owners().end(entries.get(interval));
    }
}
