package org.spanwake.engine.internal.infer.network;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.kernel.Flow;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.store.IntColumn;

/** Pairs the directions of {@link Transfers} into connections, and decides which end of each is the server. */
public final class Connections {
    /** An endpoint, with a host or -1, to tell apart equal addresses on several hosts. */
    private record HostEndpoint(Flow.Endpoint endpoint, int host) {}

    private final Transfers transfers;
    private final List<Connection> all = new ArrayList<>();
    private final IntColumn byTransfer;
    private final Map<HostEndpoint, Integer> peerCounts = new HashMap<>();
    private final Set<HostEndpoint> handshakeTargets = new HashSet<>();

    public Connections(Transfers transfers, boolean severalHosts) {
        this.transfers = transfers;
        byTransfer = IntColumn.filled(transfers.size(), -1);
        Set<Transfers.Key> firstDirections = new LinkedHashSet<>();
        for (Transfers.Key key : transfers.directions.keySet()) {
            if (!firstDirections.contains(key.reversed())) {
                firstDirections.add(start(key) <= start(key.reversed()) ? key : key.reversed());
            }
        }
        firstDirections.forEach(this::gatherEvidence);
        Map<HostEndpoint, Listener> listeners = new HashMap<>();
        for (Transfers.Key first : firstDirections) {
            Transfers.Key toServer = leadsToServer(first) ? first : first.reversed();
            Transfers.Direction requests = direction(toServer);
            Transfers.Direction responses = direction(toServer.reversed());
            // Containers on different hosts can have the same address.
            Host host = responses.sender() != null ? responses.sender() : requests.receiver();
            HostEndpoint address =
                    new HostEndpoint(toServer.flow().destination(), host == null ? toServer.host() : host.index());
            Listener server = listeners.computeIfAbsent(address, end -> new Listener(end.endpoint()));
            add(new Connection(all.size(), server, requests, responses), severalHosts);
        }
    }

    private Transfers.Direction direction(Transfers.Key key) {
        return transfers.directions.getOrDefault(key, new Transfers.Direction(key.flow(), null, null, 0, 0));
    }

    private long start(Transfers.Key key) {
        Transfers.Direction direction = direction(key);
        return direction.isEmpty() ? Long.MAX_VALUE : transfers.sent(direction.from());
    }

    private static HostEndpoint destination(Transfers.Key key) {
        return new HostEndpoint(key.flow().destination(), key.host());
    }

    private void gatherEvidence(Transfers.Key first) {
        peerCounts.merge(destination(first), 1, Integer::sum);
        peerCounts.merge(destination(first.reversed()), 1, Integer::sum);
        Transfers.Direction answer = direction(first.reversed());
        if (transfers.opens(direction(first).from()) && !answer.isEmpty() && transfers.opens(answer.from())) {
            handshakeTargets.add(destination(first));
        }
    }

    /**
     * Whether the direction that sent first goes to the server. The evidence, strongest first: a handshake, many peers,
     * a port outside the ephemeral range, and who sent first.
     */
    private boolean leadsToServer(Transfers.Key first) {
        Comparator<HostEndpoint> likeServer = Comparator.<HostEndpoint, Boolean>comparing(handshakeTargets::contains)
                .thenComparing(end -> peerCounts.getOrDefault(end, 0) >= Thresholds.PEERS_OF_A_SERVER)
                .thenComparing(end -> !end.endpoint().isEphemeral())
                .thenComparing(end -> peerCounts.getOrDefault(end, 0));
        int order = likeServer.compare(destination(first), destination(first.reversed()));
        // Data that only comes in is a subscription, or answers a request from before the recording.
        boolean onlyIncoming = direction(first).receiver() != null
                && direction(first.reversed()).isEmpty();
        return order != 0 ? order > 0 : !onlyIncoming;
    }

    private void add(Connection connection, boolean severalHosts) {
        all.add(connection);
        for (Transfers.Direction direction : List.of(connection.requests(), connection.responses())) {
            IntStream.range(direction.from(), direction.to())
                    .forEach(transfer -> byTransfer.set(transfer, connection.index()));
        }
        Transfers.Direction responses = connection.responses();
        Host host = responses.sender();
        for (int response = responses.from(); host != null && response < responses.to(); response++) {
            if (transfers.sender(response) >= 0) {
                KernelThread responder = host.kernel().threads().get(transfers.sender(response));
                connection.server().answeredBy(responder, severalHosts ? " on " + host.name() : "");
            }
        }
    }

    public List<Connection> all() {
        return all;
    }

    /** A transfer's connection. Null for -1, and for the copy of a flow that a host only forwarded. */
    public @Nullable Connection of(int transfer) {
        return transfer < 0 || byTransfer.get(transfer) < 0 ? null : all.get(byTransfer.get(transfer));
    }

    /** Whether a transfer went from a client to a server. */
    public boolean isRequest(int transfer) {
        Connection connection = of(transfer);
        return connection != null
                && transfer >= connection.requests().from()
                && transfer < connection.requests().to();
    }

    /** Whether a transfer went from a server to a client. */
    public boolean isResponse(int transfer) {
        return of(transfer) != null && !isRequest(transfer);
    }
}
