package org.spanwake.engine.internal.graph;

import java.util.BitSet;
import java.util.PrimitiveIterator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.column.IntColumn;
import org.spanwake.engine.internal.column.Sorted;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.kernel.KernelThread;
import org.spanwake.engine.internal.sync.Spans;

/** The stretches in which attach events made a span current on one of a host's threads, by request and by their end. */
final class Stints {
    /** The calls in which a thread waits for work. Empty where calls are not recorded. */
    private static final Pattern IDLE_CALLS = Pattern.compile("|futex.*|epoll_.*|p?poll.*|p?select.*|io_uring_enter");

    final MergedGraph graph;
    private final Host host;
    private final IntColumn threads = new IntColumn();
    private final IntColumn entries = new IntColumn();
    private final int[] inOrder;
    private final BitSet virtualRequests = new BitSet();

    Stints(MergedGraph graph, Host host) {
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
        for (int span = 0; span < graph.spans().size(); span++) {
            if (host.owners().wasOnVirtualThread(span)) {
                virtualRequests.set(graph.tree().root(span));
            }
        }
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

    /** The last entry of a thread's states, ending between two times, in which it waited for work; or -1. */
    int idleSleep(Lane lane, long after, long by) {
        KernelThread thread = lane.thread();
        Timeline states = thread.states();
        for (int entry = states.entryAt(by) - 1; entry >= 0 && states.end(entry) > after; entry--) {
            long start = states.start(entry);
            if (!thread.activity(entry).isAwake()
                    && lane.owners().valueAt(start) == Spans.NONE
                    && IDLE_CALLS
                            .matcher(host.kernel()
                                    .callName(thread, thread.calls().entryAt(start)))
                            .matches()) {
                return entry;
            }
        }
        return -1;
    }
}
