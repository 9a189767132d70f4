package org.spanwake.engine.internal.totals;

import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.cursors.IntObjectCursor;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

/** The merged graph's links, reversed: whose paths take a node, and whom a request delayed. */
public final class ReverseLinks {

    private record Visit(
            Lane lane, long start, long end, @Nullable Visit via) {
        boolean passes(Lane other) {
            Visit at = this;
            while (at != null && at.lane != other) {
                at = at.via;
            }
            return at != null;
        }
    }

    /** The links into one lane by their start, and for each the latest end among it and those before it. */
    private record Index(IntColumn lanes, IntColumn nodes, LongColumn reach) {}

    private final MergedGraph graph;
    private @Nullable IntObjectHashMap<Index> indexes;

    public ReverseLinks(MergedGraph graph) {
        this.graph = graph;
    }

    /** They take a pass over the graph, and so are made on first use. */
    private synchronized IntObjectHashMap<Index> indexes() {
        if (indexes == null) {
            IntObjectHashMap<Index> unsorted = new IntObjectHashMap<>();
            for (int i = 0; i < graph.laneCount(); i++) {
                addLinks(graph.lane(i), unsorted);
            }
            indexes = new IntObjectHashMap<>();
            for (IntObjectCursor<Index> target : unsorted) {
                indexes.put(target.key, sorted(target.value));
            }
        }
        return indexes;
    }

    private static void addLinks(Lane lane, IntObjectHashMap<Index> byTarget) {
        for (int node = 0; node < lane.nodes().size(); node++) {
            if (lane.isLink(node)) {
                Index index = byTarget.get(lane.target(node));
                if (index == null) {
                    index = new Index(new IntColumn(), new IntColumn(), new LongColumn());
                    byTarget.put(lane.target(node), index);
                }
                index.lanes().add(lane.index());
                index.nodes().add(node);
            }
        }
    }

    private Index sorted(Index links) {
        Index index = new Index(new IntColumn(), new IntColumn(), new LongColumn());
        long reach = Long.MIN_VALUE;
        for (int link : Sorted.places(IntStream.range(0, links.lanes().size())
                .mapToLong(i -> start(links, i))
                .toArray())) {
            reach = Math.max(reach, end(links, link));
            index.lanes().add(links.lanes().get(link));
            index.nodes().add(links.nodes().get(link));
            index.reach().add(reach);
        }
        return index;
    }

    private long start(Index index, int link) {
        return graph.lane(index.lanes().get(link)).nodes().start(index.nodes().get(link));
    }

    private long end(Index index, int link) {
        return graph.lane(index.lanes().get(link)).nodes().end(index.nodes().get(link));
    }

    /** The requests whose own thread is on a lane, or waits for it, between two times; each with how long. */
    public Map<Integer, Long> requestsThrough(Lane lane, long start, long end) {
        Map<Integer, Long> requests = new TreeMap<>();
        Deque<Visit> pending = new ArrayDeque<>(List.of(new Visit(lane, start, end, null)));
        while (!pending.isEmpty()) {
            Visit visit = pending.pop();
            if (visit.lane().isThread()) {
                addOwners(visit, requests);
            }
            Index index = indexes().get(visit.lane().index());
            if (index != null) {
                addCallers(index, visit, pending);
            }
        }
        return requests;
    }

    private void addCallers(Index index, Visit visit, Deque<Visit> pending) {
        int last = Sorted.floor(index.lanes().size(), link -> start(index, link), visit.end() - 1);
        for (int link = last; link >= 0 && index.reach().get(link) > visit.start(); link--) {
            Lane from = graph.lane(index.lanes().get(link));
            if (end(index, link) > visit.start() && !visit.passes(from)) {
                pending.push(new Visit(
                        from,
                        Math.max(start(index, link), visit.start()),
                        Math.min(end(index, link), visit.end()),
                        visit));
            }
        }
    }

    /** Only a root's own thread is counted, so that a request and its child on another thread do not add up twice. */
    private void addOwners(Visit visit, Map<Integer, Long> requests) {
        Timeline owners = visit.lane().owners();
        for (int i = owners.entryAt(visit.start()); i < owners.size() && owners.start(i) < visit.end(); i++) {
            int root = owners.first(i) == Spans.NONE ? Spans.NONE : graph.tree().root(owners.first(i));
            if (root != Spans.NONE && graph.routeOf(root) == visit.lane()) {
                long from = Math.max(graph.spans().start(root), Math.max(visit.start(), owners.start(i)));
                long to = Math.min(graph.spans().end(root), Math.min(visit.end(), owners.end(i)));
                if (to > from) {
                    requests.merge(root, to - from, Long::sum);
                }
            }
        }
    }

    /** The other requests that were behind a request, each with how long. */
    public Map<Integer, Long> delayedBy(int request) {
        Spans spans = graph.spans();
        long from = spans.start(request);
        long to = spans.end(request);
        for (Deque<Integer> below = new ArrayDeque<>(List.of(request)); !below.isEmpty(); ) {
            int span = below.pop();
            from = Math.min(from, spans.start(span));
            to = Math.max(to, spans.end(span));
            graph.tree().children(span).forEach(below::push);
        }
        Map<Integer, Long> delayed = new TreeMap<>();
        PathAggregator<PathTotals> paths = PathTotals.aggregator(graph);
        IntColumn others = graph.tree().requestColumn();
        for (int i = 0; i < others.size() && spans.start(others.get(i)) < to; i++) {
            int other = others.get(i);
            long behind = spans.end(other) > from
                    ? paths.sum(other, from, to).byBlocker().get(request)
                    : 0;
            if (behind > 0) {
                delayed.put(other, behind);
            }
        }
        return delayed;
    }
}
