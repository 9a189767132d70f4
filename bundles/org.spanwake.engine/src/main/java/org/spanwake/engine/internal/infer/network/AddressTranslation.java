package org.spanwake.engine.internal.infer.network;

import com.carrotsearch.hppc.LongIntHashMap;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.kernel.Flow;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.ObservedFlow;
import org.spanwake.engine.internal.model.kernel.Packets;

/**
 * Undoes address translation, so that each flow is named by the addresses of its two sockets on every host and device.
 *
 * <p>Within a host, packets were followed from device to device. Beyond that, translation keeps a TCP segment's
 * sequence and acknowledgement numbers, and each end chose its own at random. So observed flows with the same pair of
 * numbers are one direction of one connection, and the other direction has a segment that continues from that pair.
 * This holds even if an untraced host does the translation.
 */
public final class AddressTranslation {
    /** The observed flows of all hosts. The arrays here are indexed like this list. */
    private final List<ObservedFlow> flows = new ArrayList<>();

    /** Joins the observed flows of one direction in a tree, whose root is the nearest to the sender. */
    private final int[] parents;

    /** An observed flow of the other direction, or -1. */
    private final int[] opposites;

    /** The observed flows by the numbers of their first segments. */
    private final LongIntHashMap byNumbers = new LongIntHashMap();

    private final List<Packets> hosts;

    private interface NumberedVisitor {
        void visit(int flow, int sequence, int length, int acknowledged);
    }

    private AddressTranslation(List<Packets> hosts) {
        this.hosts = hosts;
        hosts.forEach(packets -> flows.addAll(packets.observedFlows()));
        parents = IntStream.range(0, flows.size()).toArray();
        opposites = new int[flows.size()];
    }

    /** Identifies every observed flow of some hosts. It reads no times, so their clocks need not agree. */
    public static void undo(List<Host> hosts) {
        AddressTranslation translation = new AddressTranslation(
                hosts.stream().map(host -> host.kernel().packets()).toList());
        translation.joinWithinHosts();
        translation.joinByNumbers();
        translation.identify();
    }

    private void joinWithinHosts() {
        for (int flow = 0; flow < flows.size(); flow++) {
            int firstOfHost = flow - flows.get(flow).index();
            ObservedFlow previous = flows.get(flow).previous();
            ObservedFlow reverse = flows.get(flow).reverse();
            if (previous != null) {
                join(flow, firstOfHost + previous.index());
            }
            opposites[flow] = reverse == null ? -1 : firstOfHost + reverse.index();
        }
    }

    /** Looks for each flow's first segments among all others, since one host's trace may begin before another's. */
    private void joinByNumbers() {
        int[] taken = new int[flows.size()];
        forEachSegment((flow, sequence, length, acknowledged) -> {
            if (taken[flow]++ < Thresholds.IDENTIFYING_SEGMENTS) {
                byNumbers.putIfAbsent(key(sequence, acknowledged), flow);
            }
        });
        forEachSegment((flow, sequence, length, acknowledged) -> {
            join(flow, byNumbers.getOrDefault(key(sequence, acknowledged), flow));
            int answer = byNumbers.getOrDefault(key(acknowledged, sequence + length), -1);
            if (answer >= 0) {
                opposites[flow] = answer;
            }
        });
    }

    /** Visits the segments of all hosts whose numbers can tell connections apart. */
    private void forEachSegment(NumberedVisitor visitor) {
        int first = 0;
        for (Packets packets : hosts) {
            int ofHost = first;
            packets.forEachSegment((flow, sequence, length, acknowledged) -> {
                if (acknowledged != 0
                        && Integer.toUnsignedLong(sequence | acknowledged) >= Thresholds.MIN_RANDOM_SEQUENCE) {
                    visitor.visit(ofHost + flow.index(), sequence, length, acknowledged);
                }
            });
            first += packets.observedFlows().size();
        }
    }

    private static long key(int sequence, int acknowledged) {
        return (long) sequence << Integer.SIZE | Integer.toUnsignedLong(acknowledged);
    }

    private void join(int one, int other) {
        int first = Math.min(root(one), root(other));
        int second = Math.max(root(one), root(other));
        int origin = distance(second) < distance(first) ? second : first;
        parents[first] = origin;
        parents[second] = origin;
    }

    /** Ranks an observed flow by how far it is from its sender. */
    private int distance(int flow) {
        return flows.get(flow).isWritten() ? 0 : flows.get(flow).previous() == null ? 1 : 2;
    }

    private int root(int flow) {
        int root = flow;
        while (parents[root] != root) {
            parents[root] = parents[parents[root]];
            root = parents[root];
        }
        return root;
    }

    /** Names each direction by the source that it had at first, and by the source of the other direction. */
    private void identify() {
        Flow[] endToEnd = flows.stream().map(ObservedFlow::addresses).toArray(Flow[]::new);
        for (int flow = 0; flow < flows.size(); flow++) {
            if (opposites[flow] >= 0) {
                int there = root(flow);
                int back = root(opposites[flow]);
                endToEnd[there] = new Flow(
                        true,
                        flows.get(there).addresses().source(),
                        flows.get(back).addresses().source());
                endToEnd[back] = endToEnd[there].reversed();
            }
        }
        for (int flow = 0; flow < flows.size(); flow++) {
            flows.get(flow).identify(endToEnd[root(flow)], flows.get(root(flow)).addresses());
        }
        hosts.forEach(Packets::groupSent);
    }
}
