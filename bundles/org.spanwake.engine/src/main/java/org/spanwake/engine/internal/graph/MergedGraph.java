package org.spanwake.engine.internal.graph;

import com.carrotsearch.hppc.IntObjectHashMap;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.column.Interner;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.kernel.KernelProcess;
import org.spanwake.engine.internal.kernel.KernelThread;
import org.spanwake.engine.internal.limit.Limit;
import org.spanwake.engine.internal.spanfile.InferredPaths;
import org.spanwake.engine.internal.spanfile.SpanJoin;
import org.spanwake.engine.internal.sync.SpanTree;
import org.spanwake.engine.internal.sync.Spans;

/** The lanes of all threads and locks of a recording. It does not change once built, and any thread may read it. */
public final class MergedGraph implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Interner<Link> links = new Interner<>();
    private final Interner<Limit> limits = new Interner<>();
    private final List<Host> hosts;
    private final Spans spans;
    private final SpanTree tree;
    private final InferredPaths inferred;
    private final List<Lane> lanes = new ArrayList<>();
    private final int[] firstLanes;
    private final IntObjectHashMap<Lane> routes = new IntObjectHashMap<>();
    private final Set<KernelProcess> partners = new HashSet<>();

    /** A graph with an empty lane for each thread. */
    public MergedGraph(List<Host> hosts, Spans spans, SpanTree tree, SpanJoin join) {
        this.inferred = new InferredPaths(spans, tree, join);
        this.hosts = hosts;
        this.spans = spans;
        this.tree = tree;
        links.id(new Link(Wait.CHILD, "at work"));
        firstLanes = new int[hosts.size()];
        for (Host host : hosts) {
            firstLanes[host.index()] = lanes.size();
            host.kernel().threads().forEach(thread -> addLane(host, thread));
        }
    }

    /** Lanes must all be added before any is filled, as that is done on several threads. */
    public Lane addLane(Host host, @Nullable KernelThread thread) {
        Lane lane = new Lane(lanes.size(), host, thread, Spans.NONE);
        lanes.add(lane);
        return lane;
    }

    public Lane addRoute(int span, Lane home) {
        Lane route = new Lane(lanes.size(), home.host(), home.thread(), span);
        lanes.add(route);
        routes.put(span, route);
        return route;
    }

    /** Lanes are built on several threads, so the numbers of links and limits differ from run to run. */
    public synchronized int number(Link link) {
        return links.id(link);
    }

    public synchronized int number(Limit limit) {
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

    public Limit limit(int id) {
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
        return lanes.get(firstLanes[host.index()] + thread);
    }

    /** The lane of the thread that started a span, or null if that is not known. */
    public @Nullable Lane laneOf(int span) {
        return spans.thread(span) == Spans.NONE ? null : lane(hosts.get(spans.host(span)), spans.thread(span));
    }

    /** The lane in which a span's path begins: its route if it has one, else its thread's. */
    public @Nullable Lane routeOf(int span) {
        Lane route = routes.isEmpty() ? null : routes.get(span);
        return route != null ? route : laneOf(span);
    }

    public List<Limit> limits() {
        return limits.values();
    }

    /** A thread's name and tid, and its host where there are several. */
    public String label(Lane lane) {
        return lane.thread().name() + " (" + lane.thread().tid() + ")"
                + (hosts.size() == 1 ? "" : " on " + lane.host().name());
    }
}
