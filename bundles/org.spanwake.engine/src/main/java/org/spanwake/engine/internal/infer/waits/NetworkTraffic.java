package org.spanwake.engine.internal.infer.waits;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.infer.network.Connection;
import org.spanwake.engine.internal.infer.network.Connections;
import org.spanwake.engine.internal.infer.network.EventLoops;
import org.spanwake.engine.internal.infer.network.Transfers;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelProcess;

/** A recording's conversations, with the threads at their ends. */
final class NetworkTraffic {
    final MergedGraph graph;
    final Transfers transfers;
    final Connections connections;
    private final List<HostThreads> hosts;

    NetworkTraffic(MergedGraph graph, List<BackgroundInference> groundwork, Counters counters) {
        this.graph = graph;
        transfers = new Transfers(graph.hosts(), counters);
        connections = new Connections(transfers, graph.hosts().size() > 1);
        hosts = graph.hosts().stream()
                .map(host -> new HostThreads(
                        graph,
                        host,
                        groundwork.get(host.index()).futexes(),
                        EventLoops.of(host, transfers, connections)))
                .toList();
    }

    HostThreads threads(Host host) {
        return hosts.get(host.index());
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

    /** The response that woke the thread on which a chain stands, or -1. */
    int wakingResponse(WakeChain chain) {
        int transfer = transfers.of(chain.lane().host(), chain.packet());
        return connections.of(transfer) == null || connections.isRequest(transfer) ? -1 : transfer;
    }

    static boolean sameProcess(@Nullable Lane one, @Nullable Lane other) {
        return one != null
                && other != null
                && one.thread().process() == other.thread().process();
    }

    /** Tells the graph which processes have spans, or talk to those that have, directly or through others. */
    void findPartners() {
        Map<Object, Set<Object>> neighbours = new HashMap<>();
        for (Connection connection : connections.all()) {
            for (Transfers.Direction direction : List.of(connection.requests(), connection.responses())) {
                IntStream.range(direction.from(), direction.to())
                        .mapToObj(this::sender)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .ifPresent(sender -> {
                            KernelProcess process = sender.thread().process();
                            // Two clients of one untraced server, such as a name server, have nothing to do with each
                            // other.
                            if (connection.serverHost() != null) {
                                neighbours
                                        .computeIfAbsent(process, unused -> new HashSet<>())
                                        .add(connection.server());
                                neighbours
                                        .computeIfAbsent(connection.server(), unused -> new HashSet<>())
                                        .add(process);
                            }
                        });
            }
        }
        Deque<Object> pending = hosts.stream()
                .flatMap(host -> host.withSpans.stream())
                .collect(Collectors.toCollection(ArrayDeque::new));
        while (!pending.isEmpty()) {
            Object next = pending.pop();
            if (next instanceof KernelProcess process) {
                graph.addPartner(process);
            }
            pending.addAll(requireNonNullElse(neighbours.remove(next), Set.of()));
        }
    }
}
