package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.infer.network.Connection;
import org.spanwake.engine.internal.infer.network.Connections;
import org.spanwake.engine.internal.infer.network.EventLoops;
import org.spanwake.engine.internal.infer.network.Listener;
import org.spanwake.engine.internal.infer.network.Transfers;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Timeline;

/** Ties a recording's network transfers to the threads that sent them, and to the spans that they were sent for. */
final class NetworkTraffic {
    final MergedGraph graph;
    final Transfers transfers;
    final Connections connections;
    private final List<HostThreads> hosts = new ArrayList<>();

    NetworkTraffic(MergedGraph graph, List<BackgroundInference> background, Counters counters) {
        this.graph = graph;
        transfers = new Transfers(graph.hosts(), counters);
        connections = new Connections(transfers, graph.hosts().size() > 1);
        for (Host host : graph.hosts()) {
            BitSet eventLoops = EventLoops.of(host, graph.spans(), transfers, connections);
            hosts.add(new HostThreads(graph, host, background.get(host.index()).futexes(), eventLoops));
        }
    }

    HostThreads threads(Host host) {
        return hosts.get(host.index());
    }

    boolean hasSpans(Lane thread) {
        return threads(thread.host()).hasSpans(thread);
    }

    /** The thread that sent a transfer; null for an interrupt or an untraced host. */
    @Nullable
    Lane sender(int transfer) {
        Connection connection = connections.of(transfer);
        if (connection == null || transfers.sender(transfer) < 0) {
            return null;
        }
        Host host = (connections.isRequest(transfer) ? connection.requests() : connection.responses()).sender();
        return host == null ? null : graph.lane(host, transfers.sender(transfer));
    }

    /** The span that was current on the thread that sent a transfer, or {@link Spans#NONE}. */
    int currentSpan(int transfer) {
        Lane sender = sender(transfer);
        return sender == null ? Spans.NONE : sender.ownerAt(transfers.sent(transfer));
    }

    /** The current span, or else the only request that the sender or its wakers worked for since they were woken. */
    int spanOfRequest(int transfer) {
        return findSpan(transfer, false);
    }

    /** As {@link #spanOfRequest}, but the last span wins: a server often responds just after the span has ended. */
    int spanOfResponse(int transfer) {
        return findSpan(transfer, true);
    }

    private int findSpan(int transfer, boolean lastWins) {
        Lane sender = sender(transfer);
        int current = currentSpan(transfer);
        if (sender == null || current != Spans.NONE || !hasSpans(sender)) {
            return current;
        }
        HostThreads threads = threads(sender.host());
        WakeChain chain = new WakeChain(threads, sender, transfers.sent(transfer), Long.MIN_VALUE);
        do {
            Timeline owners = chain.lane().owners();
            int entry = owners.entryAt(chain.time());
            if (owners.first(entry) != Spans.NONE) {
                return owners.first(entry);
            } else if (entry > 0 && owners.start(entry) > chain.woken() && owners.first(entry - 1) != Spans.NONE) {
                int last = owners.first(entry - 1);
                boolean clear = lastWins || !threads.hasOtherRequest(chain.lane(), last, chain.woken(), chain.time());
                return clear ? last : Spans.NONE;
            }
        } while (chain.back() && sameProcess(chain.lane(), sender));
        return Spans.NONE;
    }

    /** The response that woke a chain's current thread, or -1. */
    int wakingResponse(WakeChain chain) {
        int transfer = transfers.of(chain.lane().host(), chain.packet());
        return connections.isResponse(transfer) ? transfer : -1;
    }

    static boolean sameProcess(@Nullable Lane one, @Nullable Lane other) {
        return one != null && other != null && one.process() == other.process();
    }

    /** Goes up from a span while its parent is in a thread's process and began no earlier than {@code notBefore}. */
    int outermostInProcess(int span, Lane thread, long notBefore) {
        int top = span;
        int parent = graph.tree().parent(top);
        while (parent != Spans.NONE
                && sameProcess(graph.laneOf(parent), thread)
                && graph.spans().start(parent) >= notBefore) {
            top = parent;
            parent = graph.tree().parent(top);
        }
        return top;
    }

    /** Tells the graph which processes have spans, or talk to those that have, directly or through others. */
    void findPartners() {
        // The nodes of this graph are processes and listeners.
        Map<Object, Set<Object>> edges = new HashMap<>();
        for (Connection connection : connections.all()) {
            Listener server = connection.server();
            for (Transfers.Direction direction : List.of(connection.requests(), connection.responses())) {
                Lane sender = firstSender(direction);
                // Two clients of one untraced server, such as a name server, are not partners.
                if (sender != null && connection.serverHost() != null) {
                    KernelProcess process = sender.process();
                    edges.computeIfAbsent(process, unused -> new HashSet<>()).add(server);
                    edges.computeIfAbsent(server, unused -> new HashSet<>()).add(process);
                }
            }
        }
        Deque<Object> pending = new ArrayDeque<>();
        hosts.forEach(host -> pending.addAll(host.processesWithSpans));
        while (!pending.isEmpty()) {
            Object next = pending.pop();
            if (next instanceof KernelProcess process) {
                graph.addPartner(process);
            }
            pending.addAll(requireNonNullElse(edges.remove(next), Set.of()));
        }
    }

    private @Nullable Lane firstSender(Transfers.Direction direction) {
        Lane sender = null;
        for (int transfer = direction.from(); sender == null && transfer < direction.to(); transfer++) {
            sender = sender(transfer);
        }
        return sender;
    }
}
