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

/** The stretches in which attach events made a span current on one of a host's threads, by request and by their end. */
final class AttachIntervals {

    final MergedGraph graph;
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

    /** The stints of a span's request that had ended by a time, the latest first. */
    PrimitiveIterator.OfInt endedBy(int span, long time) {
        int request = graph.tree().root(span);
        int first = Sorted.floor(inOrder.length, i -> request(inOrder[i]), request - 1L) + 1;
        int last = Sorted.floor(inOrder.length, i -> request(inOrder[i]), request);
        int count = Sorted.floor(last + 1 - first, i -> to(inOrder[first + i]), time) + 1;
        return IntStream.range(0, count)
                .map(i -> inOrder[first + count - 1 - i])
                .iterator();
    }

    /** Whether some of the work for a span's request was on virtual threads that left no stints. */
    boolean areIncomplete(int span) {
        return virtualRequests.get(graph.tree().root(span));
    }

    private int request(int stint) {
        return graph.tree().root(span(stint));
    }

    Lane lane(int stint) {
        return graph.lane(host, threads.get(stint));
    }

    int span(int stint) {
        return lane(stint).owners().first(entries.get(stint));
    }

    long from(int stint) {
        return lane(stint).owners().start(entries.get(stint));
    }

    long to(int stint) {
        return lane(stint).owners().end(entries.get(stint));
    }
}
