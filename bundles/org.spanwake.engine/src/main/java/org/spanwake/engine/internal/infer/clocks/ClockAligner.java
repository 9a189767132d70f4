package org.spanwake.engine.internal.infer.clocks;

import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.infer.network.PacketMatcher;
import org.spanwake.engine.internal.model.ClockCorrection;
import org.spanwake.engine.internal.model.ClockCorrection.Basis;
import org.spanwake.engine.internal.model.carryover.KnownHost;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.Packets;
import org.spanwake.engine.internal.model.spans.SpanTree;
import org.spanwake.engine.internal.model.spans.Spans;

/** Puts all hosts on one clock. It corrects one host at a time, so that no packet arrives before it was sent. */
public final class ClockAligner {
    private final List<Host> hosts;
    private final Spans spans;
    private final SpanTree tree;
    private final List<KnownHost> known;
    private final PacketMatcher matcher;
    /** By host; null until that host is aligned. */
    private final @Nullable ClockCorrection[] corrections;

    private ClockAligner(List<Host> hosts, List<KnownHost> known, Spans spans, SpanTree tree) {
        this.known = known;
        this.hosts = hosts;
        this.spans = spans;
        this.tree = tree;
        this.matcher = new PacketMatcher(hosts);
        this.corrections = new ClockCorrection[hosts.size()];
    }

    /**
     * A correction for each host. The reference is the host on which most requests begin. If an earlier window had one,
     * that stays the reference, and a host that nothing links now keeps its earlier correction.
     */
    public static List<ClockCorrection> align(List<Host> hosts, List<KnownHost> known, Spans spans, SpanTree tree) {
        return hosts.size() == 1
                ? List.of(requireNonNullElse(known.get(0).clock(), ClockCorrection.none(Basis.REFERENCE)))
                : new ClockAligner(hosts, known, spans, tree).align();
    }

    private List<ClockCorrection> align() {
        int[] requests = new int[hosts.size()];
        tree.requests().forEach(request -> requests[spans.host(request)]++);
        List<Integer> anchors = IntStream.range(0, hosts.size())
                .boxed()
                .sorted(Comparator.comparing(this::earlierBasis).thenComparingInt(host -> -requests[host]))
                .toList();
        for (int host : anchors) {
            if (corrections[host] == null) {
                corrections[host] = requireNonNullElse(
                        known.get(host).clock(),
                        ClockCorrection.none(host == anchors.get(0) ? Basis.REFERENCE : Basis.NONE));
                boolean more = true;
                while (more) {
                    more = alignNext(boundsFromPackets(), Basis.PACKETS) || alignNext(boundsFromSpans(), Basis.SPANS);
                }
            }
        }
        return Stream.of(corrections).map(Objects::requireNonNull).toList();
    }

    private Basis earlierBasis(int host) {
        ClockCorrection earlier = known.get(host).clock();
        return earlier == null ? Basis.NONE : earlier.basis();
    }

    /** Aligns the host that has the most bounds. Returns false if no host has any. */
    private boolean alignNext(Map<Integer, OffsetBounds> bounds, Basis basis) {
        bounds.entrySet().stream()
                .max(Comparator.comparingInt(entry -> entry.getValue().size()))
                .ifPresent(best -> corrections[best.getKey()] = best.getValue().solve(basis));
        return !bounds.isEmpty();
    }

    private Map<Integer, OffsetBounds> boundsFromPackets() {
        Map<Integer, OffsetBounds> bounds = new TreeMap<>();
        for (Host host : Stream.of(corrections).anyMatch(Objects::isNull) ? hosts : List.<Host>of()) {
            Packets packets = host.kernel().packets();
            for (int packet = 0; packet < packets.received(); packet++) {
                PacketMatcher.Origin origin = matcher.origin(host, packet);
                if (origin != null) {
                    addBound(origin.host().index(), origin.time(), host.index(), packets.time(packet), bounds);
                }
            }
        }
        return bounds;
    }

    private Map<Integer, OffsetBounds> boundsFromSpans() {
        Map<Integer, OffsetBounds> bounds = new TreeMap<>();
        for (int child = 0; child < spans.size(); child++) {
            int parent = tree.parent(child);
            if (parent != Spans.NONE && spans.isWhole(child) && spans.isWhole(parent)) {
                addBound(spans.host(parent), spans.start(parent), spans.host(child), spans.start(child), bounds);
                addBound(spans.host(child), spans.end(child), spans.host(parent), spans.end(parent), bounds);
            }
        }
        return bounds;
    }

    /** Notes that a cause preceded its effect. That bounds one host's offset if only the other host is aligned. */
    private void addBound(int causeHost, long cause, int effectHost, long effect, Map<Integer, OffsetBounds> bounds) {
        ClockCorrection ofCause = corrections[causeHost];
        ClockCorrection ofEffect = corrections[effectHost];
        if (ofCause != null && ofEffect == null) {
            bounds.computeIfAbsent(effectHost, host -> new OffsetBounds()).notBefore(effect, ofCause.apply(cause));
        } else if (ofCause == null && ofEffect != null) {
            bounds.computeIfAbsent(causeHost, host -> new OffsetBounds()).notAfter(cause, ofEffect.apply(effect));
        }
    }
}
