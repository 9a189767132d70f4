package org.spanwake.engine.internal.graph;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.spans.SpanJoin;
import org.spanwake.engine.internal.model.spans.SpanTree;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Interner;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Row;
import org.spanwake.engine.internal.store.Timeline;

/**
 * The graph that critical paths are walked in: the lanes of all threads and locks of a recording. It does not change
 * once built, and any thread may then read it.
 */
public final class MergedGraph {
    private final Interner<Link> links = new Interner<>();
    /** The same numbers, for finding them without a lock. */
    private final Map<Link, Integer> linkNumbers = new ConcurrentHashMap<>();

    private final Interner<CpuLimit> limits = new Interner<>();
    private final List<Host> hosts;
    private final Spans spans;
    private final SpanTree tree;
    private final InferredPaths inferred;
    private final List<Lane> lanes = new ArrayList<>();
    private final int[] firstLaneByHost;
    /** By span. It is empty if no span has a route. */
    private @Nullable Lane[] routes = {};

    private final LongColumn routeOwners = new LongColumn();
    private final Set<KernelProcess> partners = new HashSet<>();

    /** A graph with an empty lane for each thread. */
    public MergedGraph(List<Host> hosts, Spans spans, SpanTree tree, SpanJoin join) {
        this(hosts, spans, tree, join, null);
    }

    /** Loads the lanes that {@link #save} wrote, or starts with empty lanes if {@code stored} is null. */
    public MergedGraph(List<Host> hosts, Spans spans, SpanTree tree, SpanJoin join, @Nullable Row stored) {
        this.inferred = new InferredPaths(spans, tree, join);
        this.hosts = hosts;
        this.spans = spans;
        this.tree = tree;
        links.id(new Link(Wait.CHILD, "at work"));
        firstLaneByHost = new int[hosts.size()];
        for (int host = 1; host < hosts.size(); host++) {
            KernelHistory previous = hosts.get(host - 1).kernel();
            firstLaneByHost[host] =
                    firstLaneByHost[host - 1] + previous.threads().size();
        }
        if (stored == null) {
            hosts.forEach(host -> host.kernel().threads().forEach(thread -> addLane(host, thread)));
        } else {
            load(stored);
        }
    }

    public void save(Row row) {
        row.putRows("link", links.values(), Link::save);
        row.putRows("limit", limits.values(), CpuLimit::save);
        row.putRows("lane", lanes, this::saveLane);
    }

    private void saveLane(Lane lane, Row row) {
        row.put("host", lane.host().index());
        row.put("thread", lane.isThread() ? lane.thread().index() : -1);
        row.put("span", lane.routedSpan()).put("nodes", lane.nodes());
        row.put("partner", lane.isThread() && isPartner(lane.process()));
        row.put("role", lane.role());
    }

    private void load(Row row) {
        row.rows("link", Link::load).forEach(links::id);
        row.rows("limit", CpuLimit::load).forEach(limits::id);
        row.rows("lane", from -> {
            Host host = hosts.get(from.integer("host"));
            KernelThread thread =
                    from.integer("thread") < 0 ? null : host.kernel().threads().get(from.integer("thread"));
            if (thread != null && from.flag("partner")) {
                addPartner(thread.process());
            }
            Lane lane = add(host, thread, from.integer("span"), from.timeline("nodes"));
            lane.setRole(from.text("role"));
            return lane;
        });
    }

    /** Adds an empty lane. All lanes must be added before any is filled, because filling runs in parallel. */
    public Lane addLane(Host host, @Nullable KernelThread thread) {
        return add(host, thread, Spans.NONE, Lane.NO_NODES);
    }

    public Lane addRoute(int span, Lane home) {
        return add(home.host(), home.thread(), span, Lane.NO_NODES);
    }

    private Lane add(Host host, @Nullable KernelThread thread, int routedSpan, Timeline nodes) {
        Timeline owners = routedSpan == Spans.NONE ? null : new Timeline(routeOwners, 0, routedSpan, Spans.NONE);
        Lane lane = new Lane(lanes.size(), host, thread, owners, nodes);
        lanes.add(lane);
        if (routedSpan != Spans.NONE) {
            routes = routes.length == 0 ? new Lane[spans.size()] : routes;
            routes[routedSpan] = lane;
        }
        return lane;
    }

    /** The number by which nodes refer to a link. Lanes are filled in parallel, so it differs from run to run. */
    public int number(Link link) {
        Integer known = linkNumbers.get(link);
        return known != null ? known : addLink(link);
    }

    private synchronized int addLink(Link link) {
        int number = links.id(link);
        linkNumbers.put(link, number);
        return number;
    }

    public synchronized int number(CpuLimit limit) {
        return limits.id(limit);
    }

    public void addPartner(KernelProcess process) {
        partners.add(process);
    }

    /** Whether a process has spans, or talks to one that has, directly or through others. */
    public boolean isPartner(KernelProcess process) {
        return partners.contains(process);
    }

    public Link link(int id) {
        return links.get(id);
    }

    public CpuLimit limit(int id) {
        return limits.get(id);
    }

    public List<Host> hosts() {
        return hosts;
    }

    public Spans spans() {
        return spans;
    }

    public SpanTree tree() {
        return tree;
    }

    /** The paths of the spans that are {@link SpanFlag#INFERRED}. */
    public InferredPaths inferred() {
        return inferred;
    }

    public int laneCount() {
        return lanes.size();
    }

    public Lane lane(int index) {
        return lanes.get(index);
    }

    public Lane lane(Host host, int thread) {
        return lanes.get(firstLaneByHost[host.index()] + thread);
    }

    /** The lane of the thread that started a span, or null if that is not known. */
    public @Nullable Lane laneOf(int span) {
        return spans.thread(span) == Spans.NONE ? null : lane(hosts.get(spans.host(span)), spans.thread(span));
    }

    /** The lane in which a span's path begins: its route if it has one, else its thread's. */
    public @Nullable Lane routeOf(int span) {
        Lane route = routes.length == 0 ? null : routes[span];
        return route != null ? route : laneOf(span);
    }

    public List<CpuLimit> limits() {
        return limits.values();
    }

    /** A thread's name and tid, and its host where there are several. */
    public String label(Lane lane) {
        return lane.thread().name() + " (" + lane.thread().idText() + ")"
                + (hosts.size() == 1 ? "" : " on " + lane.host().name());
    }
}
