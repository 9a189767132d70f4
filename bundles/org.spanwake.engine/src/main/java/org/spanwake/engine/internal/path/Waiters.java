package org.spanwake.engine.internal.path;

import com.carrotsearch.hppc.LongArrayList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.column.Sorted;
import org.spanwake.engine.internal.column.Timeline;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.sync.Spans;

/** The merged graph's links, reversed: whose paths take a node, and whom a request delayed. */
public final class Waiters {
    private record Incoming(Lane from, long start, long end) {}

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
    private record Index(List<Incoming> links, LongArrayList reach) {}

    private final MergedGraph graph;
    private final Map<Integer, Index> indexes = new HashMap<>();

    public Waiters(MergedGraph graph) {
        this.graph = graph;
        for (int i = 0; i < graph.laneCount(); i++) {
            Lane lane = graph.lane(i);
            Timeline nodes = lane.nodes();
            for (int node = 0; node < nodes.size(); node++) {
                if (lane.isLink(node)) {
                    indexes.computeIfAbsent(lane.argument(node), t -> new Index(new ArrayList<>(), new LongArrayList()))
                            .links()
                            .add(new Incoming(lane, nodes.start(node), nodes.end(node)));
                }
            }
        }
        for (Index index : indexes.values()) {
            index.links().sort(Comparator.comparingLong(Incoming::start));
            long reach = Long.MIN_VALUE;
            for (Incoming link : index.links()) {
                reach = Math.max(reach, link.end());
                index.reach().add(reach);
            }
        }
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
            Index index = indexes.get(visit.lane().index());
            int i = index == null
                    ? -1
                    : Sorted.floor(
                            index.links().size(), k -> index.links().get(k).start(), visit.end() - 1);
            for (; index != null && i >= 0 && index.reach().get(i) > visit.start(); i--) {
                Incoming link = index.links().get(i);
                if (link.end() > visit.start() && !visit.passes(link.from())) {
                    pending.push(new Visit(
                            link.from(),
                            Math.max(link.start(), visit.start()),
                            Math.min(link.end(), visit.end()),
                            visit));
                }
            }
        }
        return requests;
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

    /** The other requests whose paths a request blocked, each with how long. */
    public Map<Integer, Long> delayedBy(int request) {
        Map<Integer, Long> delayed = new TreeMap<>();
        Deque<Integer> spans = new ArrayDeque<>(List.of(request));
        while (!spans.isEmpty()) {
            int span = spans.pop();
            graph.tree().children(span).forEach(spans::push);
            for (Lane lane : threadsOf(span)) {
                addDelayed(span, lane, delayed);
            }
        }
        delayed.keySet().removeIf(other -> graph.spans().sameTrace(other, request));
        return delayed;
    }

    private Set<Lane> threadsOf(int span) {
        Lane home = graph.laneOf(span);
        if (home == null) {
            return Set.of();
        }
        Set<Lane> threads = new LinkedHashSet<>(List.of(home));
        Host host = home.host();
        for (int thread = 0;
                host.owners().anyAttaches() && thread < host.kernel().threads().size();
                thread++) {
            if (host.owners().attaches(thread)) {
                threads.add(graph.lane(host, thread));
            }
        }
        return threads;
    }

    private void addDelayed(int span, Lane lane, Map<Integer, Long> delayed) {
        Timeline owners = lane.owners();
        Timeline nodes = lane.nodes();
        long end = graph.spans().end(span);
        for (long time = graph.spans().start(span); time < end; ) {
            int owner = owners.entryAt(time);
            int node = nodes.entryAt(time);
            boolean owned = owners.first(owner) == span;
            long until = Math.min(end, Math.min(owners.end(owner), owned ? nodes.end(node) : end));
            if (owned && !lane.isLink(node)) {
                requestsThrough(lane, time, until).forEach((other, nanos) -> delayed.merge(other, nanos, Long::sum));
            }
            time = until;
        }
    }
}
