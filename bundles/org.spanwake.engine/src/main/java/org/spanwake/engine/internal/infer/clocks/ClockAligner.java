package org.spanwake.engine.internal.infer.clocks;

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
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.Packets;
import org.spanwake.engine.internal.model.spans.SpanTree;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.store.Sorted;

/** Puts hosts on one clock, one at a time, so that no packet arrives before it was sent. */
public final class ClockAligner {
    private final List<Host> hosts;
    private final Spans spans;
    private final SpanTree tree;
    private final PacketMatcher matcher;
    private final @Nullable ClockCorrection[] placed;

    private ClockAligner(List<Host> hosts, Spans spans, SpanTree tree) {
        this.hosts = hosts;
        this.spans = spans;
        this.tree = tree;
        this.matcher = new PacketMatcher(hosts);
        this.placed = new ClockCorrection[hosts.size()];
    }

    /** A correction for each host. The reference is the host on which most requests begin. */
    public static List<ClockCorrection> align(List<Host> hosts, Spans spans, SpanTree tree) {
        return hosts.size() == 1
                ? List.of(ClockCorrection.none(ClockCorrection.Basis.REFERENCE))
                : new ClockAligner(hosts, spans, tree).align();
    }

    private List<ClockCorrection> align() {
        int[] requests = new int[hosts.size()];
        tree.requests().forEach(request -> requests[spans.host(request)]++);
        int[] busiestFirst = Sorted.by(IntStream.range(0, hosts.size()).toArray(), host -> -requests[host]);
        for (int host : busiestFirst) {
            if (placed[host] == null) {
                placed[host] = ClockCorrection.none(
                        host == busiestFirst[0] ? ClockCorrection.Basis.REFERENCE : ClockCorrection.Basis.NONE);
                boolean more = true;
                while (more) {
                    more = place(byPackets(), ClockCorrection.Basis.PACKETS)
                            || place(bySpans(), ClockCorrection.Basis.SPANS);
                }
            }
        }
        return Stream.of(placed).map(Objects::requireNonNull).toList();
    }

    /** Places the host with the most bounds. */
    private boolean place(Map<Integer, OffsetBounds> bounds, ClockCorrection.Basis basis) {
        bounds.entrySet().stream()
                .max(Comparator.comparingInt(entry -> entry.getValue().size()))
                .ifPresent(best -> placed[best.getKey()] = best.getValue().solve(basis));
        return !bounds.isEmpty();
    }

    private Map<Integer, OffsetBounds> byPackets() {
        Map<Integer, OffsetBounds> bounds = new TreeMap<>();
        for (Host host : Stream.of(placed).anyMatch(Objects::isNull) ? hosts : List.<Host>of()) {
            Packets packets = host.kernel().packets();
            for (int packet = 0; packet < packets.received(); packet++) {
                PacketMatcher.Origin origin = matcher.origin(host, packet);
                if (origin != null) {
                    precedes(origin.host().index(), origin.time(), host.index(), packets.time(packet), bounds);
                }
            }
        }
        return bounds;
    }

    private Map<Integer, OffsetBounds> bySpans() {
        Map<Integer, OffsetBounds> bounds = new TreeMap<>();
        for (int child = 0; child < spans.size(); child++) {
            int parent = tree.parent(child);
            if (parent != Spans.NONE && spans.isWhole(child) && spans.isWhole(parent)) {
                precedes(spans.host(parent), spans.start(parent), spans.host(child), spans.start(child), bounds);
                precedes(spans.host(child), spans.end(child), spans.host(parent), spans.end(parent), bounds);
            }
        }
        return bounds;
    }

    private void precedes(int causeHost, long cause, int effectHost, long effect, Map<Integer, OffsetBounds> bounds) {
        ClockCorrection ofCause = placed[causeHost];
        ClockCorrection ofEffect = placed[effectHost];
        if (ofCause != null && ofEffect == null) {
            bounds.computeIfAbsent(effectHost, host -> new OffsetBounds()).notBefore(effect, ofCause.apply(cause));
        } else if (ofCause == null && ofEffect != null) {
            bounds.computeIfAbsent(causeHost, host -> new OffsetBounds()).notAfter(cause, ofEffect.apply(effect));
        }
    }
}
