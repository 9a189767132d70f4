package org.spanwake.engine.internal.totals;

import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.cursors.IntObjectCursor;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.LaneStay;
import org.spanwake.engine.internal.path.PathAggregator;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

/** Follows the graph's links backwards, to tell which requests waited for a thread and which a request delayed. */
public final class ReverseLinks {

    /** The links into one lane, sorted by start. Each has the latest end among it and those before it. */
    private record IncomingLinks(IntColumn lanes, IntColumn nodes, LongColumn latestEnd) {
        IncomingLinks() {
            this(new IntColumn(), new IntColumn(), new LongColumn());
        }
    }

    private final MergedGraph graph;
    private @Nullable IntObjectHashMap<IncomingLinks> indexes;

    public ReverseLinks(MergedGraph graph) {
        this.graph = graph;
    }

    /** The links by their target's index. That takes a pass over the graph, so it is made on first use. */
    private synchronized IntObjectHashMap<IncomingLinks> indexes() {
        if (indexes == null) {
            IntObjectHashMap<IncomingLinks> unsorted = new IntObjectHashMap<>();
            for (int i = 0; i < graph.laneCount(); i++) {
                addLinks(graph.lane(i), unsorted);
            }
            indexes = new IntObjectHashMap<>();
            for (IntObjectCursor<IncomingLinks> target : unsorted) {
                indexes.put(target.key, sorted(target.value));
            }
        }
        return indexes;
    }

    private static void addLinks(Lane lane, IntObjectHashMap<IncomingLinks> byTarget) {
        for (int node = 0; node < lane.nodes().size(); node++) {
            if (lane.isLink(node)) {
                IncomingLinks index = byTarget.get(lane.target(node));
                if (index == null) {
                    index = new IncomingLinks();
                    byTarget.put(lane.target(node), index);
                }
                index.lanes().add(lane.index());
                index.nodes().add(node);
            }
        }
    }

    private IncomingLinks sorted(IncomingLinks links) {
        IncomingLinks index = new IncomingLinks();
        long latestEnd = Long.MIN_VALUE;
        for (int link : Sorted.by(IntStream.range(0, links.lanes().size()).toArray(), i -> start(links, i))) {
            latestEnd = Math.max(latestEnd, end(links, link));
            index.lanes().add(links.lanes().get(link));
            index.nodes().add(links.nodes().get(link));
            index.latestEnd().add(latestEnd);
        }
        return index;
    }

    private long start(IncomingLinks index, int link) {
        return graph.lane(index.lanes().get(link)).nodes().start(index.nodes().get(link));
    }

    private long end(IncomingLinks index, int link) {
        return graph.lane(index.lanes().get(link)).nodes().end(index.nodes().get(link));
    }

    /**
     * The requests whose paths are on the same thread as a cursor's remaining pieces, each with how long. Two paths
     * that meet go on together, so the search starts from each lane that the path passes through, and keeps off the
     * path.
     */
    public Map<Integer, Long> requestsSharing(PathCursor path) {
        Deque<LaneStay> pending = new ArrayDeque<>(LaneStay.of(path));
        Map<Lane, List<LaneStay>> onPath = pending.stream().collect(Collectors.groupingBy(LaneStay::lane));
        Map<Integer, Long> requests = new TreeMap<>();
        while (!pending.isEmpty()) {
            LaneStay visit = pending.pop();
            if (visit.lane().isThread()) {
                addOwners(visit, requests);
            }
            IncomingLinks index = indexes().get(visit.lane().index());
            if (index != null) {
                forEachWaiter(
                        index, visit, wait -> addOutside(onPath.getOrDefault(wait.lane(), List.of()), wait, pending));
            }
        }
        return requests;
    }

    private void forEachWaiter(IncomingLinks index, LaneStay visit, Consumer<LaneStay> waits) {
        int last = Sorted.floor(index.lanes().size(), link -> start(index, link), visit.end() - 1);
        for (int link = last; link >= 0 && index.latestEnd().get(link) > visit.start(); link--) {
            if (end(index, link) > visit.start()) {
                long start = Math.max(start(index, link), visit.start());
                long end = Math.min(end(index, link), visit.end());
                waits.accept(new LaneStay(graph.lane(index.lanes().get(link)), start, end));
            }
        }
    }

    /** Adds the parts of a wait that are outside some stays, which are in order. */
    private static void addOutside(List<LaneStay> stays, LaneStay wait, Deque<LaneStay> pending) {
        long from = wait.start();
        for (int i = Sorted.floor(stays.size(), stay -> stays.get(stay).end(), from) + 1; from < wait.end(); i++) {
            long to = i < stays.size() ? Math.min(wait.end(), stays.get(i).start()) : wait.end();
            if (from < to) {
                pending.push(new LaneStay(wait.lane(), from, to));
            }
            from = i < stays.size() ? stays.get(i).end() : wait.end();
        }
    }

    /** Adds the requests that own a visit. Only a root's own thread counts, or a child's time would count twice. */
    private void addOwners(LaneStay visit, Map<Integer, Long> requests) {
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
        PathAggregator<PathTotals> aggregator = PathTotals.aggregator(graph);
        IntColumn others = graph.tree().requestColumn();
        for (int i = 0; i < others.size() && spans.start(others.get(i)) < to; i++) {
            int other = others.get(i);
            if (spans.end(other) > from) {
                long behind = aggregator.sum(other, from, to).behind(request);
                if (behind > 0) {
                    delayed.put(other, behind);
                }
            }
        }
        return delayed;
    }
}
