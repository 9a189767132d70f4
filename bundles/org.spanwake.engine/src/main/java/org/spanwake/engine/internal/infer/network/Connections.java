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
import org.spanwake.engine.internal.store.IntColumn;

/** Pairs the directions of {@link Transfers} into connections, and tells each one's server from its client. */
public final class Connections {

    /** An endpoint. One on loopback is known with its host. */
    private record Place(Flow.Endpoint endpoint, int host) {}

    private final Transfers transfers;
    private final List<Connection> all = new ArrayList<>();
    private final IntColumn byTransfer;
    private final Map<Place, Integer> peers = new HashMap<>();
    private final Set<Place> connectedTo = new HashSet<>();

    public Connections(Transfers transfers, boolean severalHosts) {
        this.transfers = transfers;
        byTransfer = IntColumn.filled(transfers.size(), -1);
        Set<Transfers.Key> firstTalkers = new LinkedHashSet<>();
        for (Transfers.Key key : transfers.directions.keySet()) {
            if (!firstTalkers.contains(key.reversed())) {
                firstTalkers.add(start(key) <= start(key.reversed()) ? key : key.reversed());
            }
        }
        firstTalkers.forEach(this::gatherEvidence);
        Map<Place, Listener> listeners = new HashMap<>();
        for (Transfers.Key first : firstTalkers) {
            Transfers.Key toServer = leadsToServer(first) ? first : first.reversed();
            Listener listener =
                    listeners.computeIfAbsent(destination(toServer), place -> new Listener(place.endpoint()));
            add(
                    new Connection(all.size(), listener, direction(toServer), direction(toServer.reversed())),
                    severalHosts);
        }
    }

    private Transfers.Direction direction(Transfers.Key key) {
        return transfers.directions.getOrDefault(key, new Transfers.Direction(key.flow(), null, null, 0, 0));
    }

    private long start(Transfers.Key key) {
        return direction(key).isEmpty()
                ? Long.MAX_VALUE
                : transfers.sent(direction(key).from());
    }

    private static Place destination(Transfers.Key key) {
        return new Place(key.flow().destination(), key.host());
    }

    private void gatherEvidence(Transfers.Key first) {
        peers.merge(destination(first), 1, Integer::sum);
        peers.merge(destination(first.reversed()), 1, Integer::sum);
        Transfers.Direction answer = direction(first.reversed());
        if (transfers.opens(direction(first).from()) && !answer.isEmpty() && transfers.opens(answer.from())) {
            connectedTo.add(destination(first));
        }
    }

    /** Tries the evidence from the strongest: a handshake, many peers, a client's usual ports, and who talked first. */
    private boolean leadsToServer(Transfers.Key first) {
        Comparator<Place> likeServer = Comparator.<Place, Boolean>comparing(connectedTo::contains)
                .thenComparing(place -> peers.getOrDefault(place, 0) >= Thresholds.PEERS_OF_A_SERVER)
                .thenComparing(place -> !place.endpoint().isEphemeral())
                .thenComparing(place -> peers.getOrDefault(place, 0));
        int order = likeServer.compare(destination(first), destination(first.reversed()));
        // What only comes in from outside is the answer to a request from before the recording, or a subscription.
        return order != 0
                ? order > 0
                : direction(first).sender() != null
                        || !direction(first.reversed()).isEmpty();
    }

    private void add(Connection connection, boolean severalHosts) {
        all.add(connection);
        for (Transfers.Direction direction : List.of(connection.requests(), connection.responses())) {
            IntStream.range(direction.from(), direction.to()).forEach(one -> byTransfer.set(one, connection.index()));
        }
        Host host = connection.responses().sender();
        for (int one = connection.responses().from();
                host != null && one < connection.responses().to();
                one++) {
            if (transfers.sender(one) >= 0) {
                connection
                        .server()
                        .answeredBy(
                                host.kernel().threads().get(transfers.sender(one)),
                                severalHosts ? " on " + host.name() : "");
            }
        }
    }

    public List<Connection> all() {
        return all;
    }

    /** Null for -1, and for the copy of a flow that a host only passed on. */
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
}
